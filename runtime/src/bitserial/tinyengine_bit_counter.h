/* The product of a window and filters that are packed as bit planes, in C or in generated assembly. */
#ifndef TINYENGINE_BIT_COUNTER_H
#define TINYENGINE_BIT_COUNTER_H

#include "tinyengine_common.h"

/* A window is [words][input_planes], and its weights are [filters][words][weight_planes]. */
typedef struct {
    int32_t filters; /* assembly reads only this, and has the rest built in */
    int32_t words, input_planes, weight_planes;
} tinyengine_bit_shape;

/* For each filter, sums popcount(input AND or XOR weight) << (input plane + weight plane). */
typedef void tinyengine_bit_counter_fn(const uint32_t *window, const uint32_t *weights, int32_t *sums,
                                       const tinyengine_bit_shape *shape);

typedef struct {
    tinyengine_bit_counter_fn *count;
    tinyengine_bit_shape shape;
    const uint32_t *weights;
} tinyengine_bit_counter;

#endif
