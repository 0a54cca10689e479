/* Arithmetic on two float32 operands, with broadcasting. */
#ifndef TINYENGINE_BINARY_FLOAT_H
#define TINYENGINE_BINARY_FLOAT_H

#include <math.h> /* for constant operands that are not finite */

#include "tinyengine_broadcast.h"

typedef struct {
    const tinyengine_broadcast *loops;
    float low, high; /* of a fused activation */
} tinyengine_float_layer;

TINYENGINE_BINARY(add_float32, tinyengine_float_layer, float, float);
TINYENGINE_BINARY(sub_float32, tinyengine_float_layer, float, float);
TINYENGINE_BINARY(mul_float32, tinyengine_float_layer, float, float);
TINYENGINE_BINARY(div_float32, tinyengine_float_layer, float, float);
TINYENGINE_BINARY(squared_difference_float32, tinyengine_float_layer, float, float);
TINYENGINE_BINARY(prelu_float32, tinyengine_float_layer, float, float);
TINYENGINE_BINARY(maximum_float32, tinyengine_float_layer, float, float);
TINYENGINE_BINARY(minimum_float32, tinyengine_float_layer, float, float);

#endif
