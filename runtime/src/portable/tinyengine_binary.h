/* int8 arithmetic on two operands, with broadcasting. */
#ifndef TINYENGINE_BINARY_H
#define TINYENGINE_BINARY_H

#include "tinyengine_fixed_point.h"
#include "tinyengine_walk.h"

typedef struct {
    tinyengine_walk walk; /* over the two operands and the output, whose innermost step is 1 */
    tinyengine_scale input_scales[2]; /* to a common scale; only sums need them */
    tinyengine_scale output_scale;
    tinyengine_range output;
    int8_t input_zero_points[2];
} tinyengine_binary_layer;

/* The output may start at or before an operand of its own size. */
void tinyengine_add(const tinyengine_binary_layer *layer, const int8_t *a, const int8_t *b, int8_t *output);
void tinyengine_mul(const tinyengine_binary_layer *layer, const int8_t *a, const int8_t *b, int8_t *output);

#endif
