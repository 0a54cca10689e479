/* Arithmetic on two integer operands, with broadcasting. */
#ifndef TINYENGINE_BINARY_H
#define TINYENGINE_BINARY_H

#include "tinyengine_broadcast.h"
#include "tinyengine_fixed_point.h"

typedef struct {
    const tinyengine_broadcast *loops;
    tinyengine_scale input_scales[2]; /* of sums: to a common scale. Of prelu: the first, for inputs from zero up */
    tinyengine_scale output_scale;
    tinyengine_range output;
    int8_t input_zero_points[2];
} tinyengine_quantized_layer;

typedef struct {
    const tinyengine_broadcast *loops;
    int32_t low, high; /* of a fused activation */
} tinyengine_integer_layer;

TINYENGINE_BINARY(add_int8, tinyengine_quantized_layer, int8_t, int8_t);
TINYENGINE_BINARY(sub_int8, tinyengine_quantized_layer, int8_t, int8_t);
TINYENGINE_BINARY(mul_int8, tinyengine_quantized_layer, int8_t, int8_t);
TINYENGINE_BINARY(div_int8, tinyengine_quantized_layer, int8_t, int8_t);
TINYENGINE_BINARY(squared_difference_int8, tinyengine_quantized_layer, int8_t, int8_t);
TINYENGINE_BINARY(prelu_int8, tinyengine_quantized_layer, int8_t, int8_t);
TINYENGINE_BINARY(maximum_int8, tinyengine_integer_layer, int8_t, int8_t);
TINYENGINE_BINARY(minimum_int8, tinyengine_integer_layer, int8_t, int8_t);

TINYENGINE_BINARY(add_int16, tinyengine_quantized_layer, int16_t, int16_t);
TINYENGINE_BINARY(sub_int16, tinyengine_quantized_layer, int16_t, int16_t);
TINYENGINE_BINARY(mul_int16, tinyengine_quantized_layer, int16_t, int16_t);
TINYENGINE_BINARY(div_int16, tinyengine_quantized_layer, int16_t, int16_t);
TINYENGINE_BINARY(squared_difference_int16, tinyengine_quantized_layer, int16_t, int16_t);
TINYENGINE_BINARY(prelu_int16, tinyengine_quantized_layer, int16_t, int16_t);
TINYENGINE_BINARY(prelu_int16_int8, tinyengine_quantized_layer, int16_t, int8_t);
TINYENGINE_BINARY(maximum_int16, tinyengine_integer_layer, int16_t, int16_t);
TINYENGINE_BINARY(minimum_int16, tinyengine_integer_layer, int16_t, int16_t);

TINYENGINE_BINARY(add_int32, tinyengine_integer_layer, int32_t, int32_t);
TINYENGINE_BINARY(sub_int32, tinyengine_integer_layer, int32_t, int32_t);
TINYENGINE_BINARY(mul_int32, tinyengine_integer_layer, int32_t, int32_t);
TINYENGINE_BINARY(div_int32, tinyengine_integer_layer, int32_t, int32_t);
TINYENGINE_BINARY(squared_difference_int32, tinyengine_integer_layer, int32_t, int32_t);
TINYENGINE_BINARY(maximum_int32, tinyengine_integer_layer, int32_t, int32_t);
TINYENGINE_BINARY(minimum_int32, tinyengine_integer_layer, int32_t, int32_t);

#endif
