/* Conversions between quantised types where one has 16 bits. They run from first element to last. */
#ifndef TINYENGINE_REQUANTIZE_H
#define TINYENGINE_REQUANTIZE_H

#include "tinyengine_fixed_point.h"

typedef struct {
    int32_t count;
    tinyengine_scale scale;
    int16_t input_zero_point;
    tinyengine_range output;
} tinyengine_requantize_layer;

void tinyengine_requantize_int8_int16(const tinyengine_requantize_layer *layer, const int8_t *input, int16_t *output);
void tinyengine_requantize_int16_int8(const tinyengine_requantize_layer *layer, const int16_t *input, int8_t *output);
void tinyengine_requantize_int16_int16(const tinyengine_requantize_layer *layer, const int16_t *input, int16_t *output);

#endif
