#include "tinyengine_binary.h"

static int32_t scaled(int32_t value, const tinyengine_scale *scale)
{
    return tinyengine_rescale(value, scale->multiplier, scale->shift);
}

/* `combined` is an expression in x and y, the operands less their zero points. */
#define DEFINE_BINARY(name, combined)                                                                         \
    void name(const tinyengine_binary_layer *layer, const int8_t *a, const int8_t *b, int8_t *output)         \
    {                                                                                                         \
        const tinyengine_loop *run = &layer->walk.loops[0];                                                   \
        tinyengine_cursor cursor = {{0}, {0}};                                                                \
        do {                                                                                                  \
            for (int32_t i = 0; i < run->count; i++) {                                                        \
                const int32_t x = a[cursor.offset[0] + i * run->step[0]] - layer->input_zero_points[0];       \
                const int32_t y = b[cursor.offset[1] + i * run->step[1]] - layer->input_zero_points[1];       \
                const int32_t steps = scaled(combined, &layer->output_scale);                                 \
                output[cursor.offset[2] + i] = (int8_t)tinyengine_saturate(steps, &layer->output);            \
            }                                                                                                 \
        } while (tinyengine_advance(&layer->walk, &cursor));                                                  \
    }

/* An operand on the common scale, with 20 more bits so that its rounding hardly matters. */
#define ALIGNED(value, operand) scaled((value) * ((int32_t)1 << 20), &layer->input_scales[operand])

DEFINE_BINARY(tinyengine_add, ALIGNED(x, 0) + ALIGNED(y, 1))
DEFINE_BINARY(tinyengine_mul, x * y)
