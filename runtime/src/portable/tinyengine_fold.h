/* Folds int8 inputs into a reduction's totals, along any axes. */
#ifndef TINYENGINE_FOLD_H
#define TINYENGINE_FOLD_H

#include "tinyengine_walk.h"

/* The walk's arrays are the input and the totals. */
void tinyengine_fold_sum(const tinyengine_walk *walk, const int8_t *input, int32_t *totals);
void tinyengine_fold_max(const tinyengine_walk *walk, const int8_t *input, int32_t *totals);

#endif
