/* Cheaper forms of int8 arithmetic, for the scales at which the compiler finds them exact. */
#ifndef TINYENGINE_BINARY_QUICK_H
#define TINYENGINE_BINARY_QUICK_H

#include "tinyengine_broadcast.h"

/* Each layer computes how far its result lies above `low`, and limits that to `span`. */

/* A sum or difference, as (x * slopes[0] + y * slopes[1] + constant) >> shift. */
typedef struct {
    const tinyengine_broadcast *loops;
    int32_t slopes[2], constant, shift;
    int32_t low, span;
} tinyengine_plane_layer;

/* A tinyengine_scale with both roundings and the output's zero point worked out, for values that leave room. */
typedef struct {
    int32_t left, multiplier, constant, right;
} tinyengine_quick_scale;

typedef struct {
    const tinyengine_broadcast *loops;
    int32_t input_zero_points[2];
    tinyengine_quick_scale product;
    tinyengine_quick_scale above; /* of prelu, for inputs from zero up */
    int32_t low, span;
} tinyengine_quick_product_layer;

TINYENGINE_BINARY(plane, tinyengine_plane_layer, int8_t, int8_t);
TINYENGINE_BINARY(quick_mul, tinyengine_quick_product_layer, int8_t, int8_t);
TINYENGINE_BINARY(quick_prelu, tinyengine_quick_product_layer, int8_t, int8_t);

#endif
