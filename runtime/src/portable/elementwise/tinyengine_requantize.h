/* Conversions between quantised types where one is wider than a byte. They run from first element to last. */
#ifndef TINYENGINE_REQUANTIZE_H
#define TINYENGINE_REQUANTIZE_H

#include "tinyengine_fixed_point.h"

typedef struct {
    int32_t count;
    tinyengine_scale scale;
    int32_t input_zero_point, output_zero_point;
} tinyengine_requantize_layer;

#define TINYENGINE_REQUANTIZE(from, to)                                                                      \
    void tinyengine_requantize_##from##_##to(const tinyengine_requantize_layer *layer, const from##_t *input, \
                                             to##_t *output)

TINYENGINE_REQUANTIZE(int8, int16);
TINYENGINE_REQUANTIZE(int8, int32);
TINYENGINE_REQUANTIZE(uint8, int16);
TINYENGINE_REQUANTIZE(int16, int8);
TINYENGINE_REQUANTIZE(int16, int16);
TINYENGINE_REQUANTIZE(int16, int32);
TINYENGINE_REQUANTIZE(int32, int8);
TINYENGINE_REQUANTIZE(int32, int16);

#endif
