/* Functions of one float32. The output may start at or before the input. */
#ifndef TINYENGINE_UNARY_FLOAT_H
#define TINYENGINE_UNARY_FLOAT_H

#include <math.h>

#include "tinyengine_common.h"

typedef struct {
    int32_t count;
    float slope;     /* of leaky_relu */
    float low, high; /* of clamp */
} tinyengine_unary_float_layer;

typedef void tinyengine_unary_float_fn(const tinyengine_unary_float_layer *layer, const float *input, float *output);

tinyengine_unary_float_fn tinyengine_unary_float_abs, tinyengine_unary_float_ceil, tinyengine_unary_float_clamp,
    tinyengine_unary_float_cos, tinyengine_unary_float_elu, tinyengine_unary_float_exp, tinyengine_unary_float_floor,
    tinyengine_unary_float_gelu, tinyengine_unary_float_gelu_by_tanh, tinyengine_unary_float_hard_swish,
    tinyengine_unary_float_leaky_relu, tinyengine_unary_float_log, tinyengine_unary_float_logistic,
    tinyengine_unary_float_neg, tinyengine_unary_float_round, tinyengine_unary_float_rsqrt, tinyengine_unary_float_sin,
    tinyengine_unary_float_sqrt, tinyengine_unary_float_square, tinyengine_unary_float_tanh;

#endif
