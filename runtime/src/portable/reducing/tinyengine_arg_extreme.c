#include "tinyengine_arg_extreme.h"

/* Returns where the next one goes. */
static void *store_position(void *output, int32_t position, int is_wide)
{
    if (is_wide) {
        const int64_t wide = position;
        memcpy(output, &wide, sizeof wide); /* tensors are aligned only for words */
        return (int32_t *)output + 2;
    }
    *(int32_t *)output = position;
    return (int32_t *)output + 1;
}

#define DEFINE_ARG_EXTREME(name, element, number)                                              \
    void name(const tinyengine_arg_extreme_layer *layer, const element *input, void *output)   \
    {                                                                                          \
        const int32_t count = layer->walk.loops[0].count, step = layer->walk.loops[0].step[0]; \
        const number sign = layer->sign;                                                       \
        tinyengine_cursor cursor = {{0}, {0}};                                                 \
        do {                                                                                   \
            const element *from = input + cursor.offset[0];                                    \
            number greatest = sign * from[0];                                                  \
            int32_t position = 0;                                                              \
            for (int32_t i = 1; i < count; i++) {                                              \
                const number value = sign * from[i * step];                                    \
                if (value > greatest) {                                                        \
                    greatest = value;                                                          \
                    position = i;                                                              \
                }                                                                              \
            }                                                                                  \
            output = store_position(output, position, layer->is_wide);                         \
        } while (tinyengine_advance(&layer->walk, &cursor));                                   \
    }

DEFINE_ARG_EXTREME(tinyengine_arg_extreme_int8, int8_t, int32_t)
DEFINE_ARG_EXTREME(tinyengine_arg_extreme_int16, int16_t, int32_t)
DEFINE_ARG_EXTREME(tinyengine_arg_extreme_float32, float, float)
