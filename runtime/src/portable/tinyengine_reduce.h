/* The first and last step of a reduction. Between them, folds bring the inputs into one total for each output. */
#ifndef TINYENGINE_REDUCE_H
#define TINYENGINE_REDUCE_H

#include "tinyengine_fixed_point.h"

typedef struct {
    int32_t outputs;
    int32_t initial; /* each total before the first fold */
    int32_t divisor;
    tinyengine_scale scale; /* applied after the division */
    tinyengine_range output;
} tinyengine_reduce_layer;

void tinyengine_reduce_start(const tinyengine_reduce_layer *layer, int32_t *totals);
void tinyengine_reduce_finish(const tinyengine_reduce_layer *layer, const int32_t *totals, int8_t *output);

#endif
