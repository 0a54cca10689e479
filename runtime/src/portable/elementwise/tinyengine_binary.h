/* Arithmetic on two integer operands, with broadcasting. */
#ifndef TINYENGINE_BINARY_H
#define TINYENGINE_BINARY_H

#include "tinyengine_broadcast.h"
#include "tinyengine_fixed_point.h"

typedef struct {
    const tinyengine_broadcast_loops *loops;
    tinyengine_scale input_scales[2]; /* of sums: to a common scale. Of prelu: the first, for inputs from zero up */
    tinyengine_scale output_scale;
    tinyengine_range output;
    int8_t input_zero_points[2];
} tinyengine_quantized_layer;

typedef struct {
    const tinyengine_broadcast_loops *loops;
    int32_t low, high; /* of a fused activation */
} tinyengine_integer_layer;

tinyengine_run_fn tinyengine_binary_add_int8;
tinyengine_run_fn tinyengine_binary_sub_int8;
tinyengine_run_fn tinyengine_binary_mul_int8;
tinyengine_run_fn tinyengine_binary_div_int8;
tinyengine_run_fn tinyengine_binary_squared_difference_int8;
tinyengine_run_fn tinyengine_binary_prelu_int8;
tinyengine_run_fn tinyengine_binary_maximum_int8;
tinyengine_run_fn tinyengine_binary_minimum_int8;

tinyengine_run_fn tinyengine_binary_add_int16;
tinyengine_run_fn tinyengine_binary_sub_int16;
tinyengine_run_fn tinyengine_binary_mul_int16;
tinyengine_run_fn tinyengine_binary_div_int16;
tinyengine_run_fn tinyengine_binary_squared_difference_int16;
tinyengine_run_fn tinyengine_binary_prelu_int16_int8;
tinyengine_run_fn tinyengine_binary_maximum_int16;
tinyengine_run_fn tinyengine_binary_minimum_int16;

tinyengine_run_fn tinyengine_binary_add_int32;
tinyengine_run_fn tinyengine_binary_sub_int32;
tinyengine_run_fn tinyengine_binary_mul_int32;
tinyengine_run_fn tinyengine_binary_div_int32;
tinyengine_run_fn tinyengine_binary_squared_difference_int32;
tinyengine_run_fn tinyengine_binary_maximum_int32;
tinyengine_run_fn tinyengine_binary_minimum_int32;

#endif
