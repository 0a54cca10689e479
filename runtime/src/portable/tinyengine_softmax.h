/* int8 softmax along the last axis. The output has scale 1/256 and zero point -128, and may start at the input. */
#ifndef TINYENGINE_SOFTMAX_H
#define TINYENGINE_SOFTMAX_H

#include "tinyengine_fixed_point.h"

typedef struct {
    int32_t vectors, depth;
    tinyengine_scale scale; /* from input steps to an exponent with 26 fraction bits; the shift is not negative */
    int32_t radius;         /* inputs more than this below the greatest count for nothing */
} tinyengine_softmax_layer;

void tinyengine_softmax(const tinyengine_softmax_layer *layer, const int8_t *input, int8_t *output);

#endif
