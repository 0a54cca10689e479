#include "tinyengine_reduce.h"

void tinyengine_reduce_start(const tinyengine_reduce_layer *layer, int32_t *totals)
{
    const int32_t initial = layer->initial;
    for (int32_t left = layer->outputs; left > 0; left--) {
        *totals++ = initial;
    }
}

void tinyengine_reduce_finish(const tinyengine_reduce_layer *layer, const int32_t *totals, int8_t *output)
{
    for (int32_t left = layer->outputs; left > 0; left--) {
        const int32_t quotient = tinyengine_round_divide(*totals++, layer->divisor);
        const int32_t steps = tinyengine_rescale(quotient, layer->scale.multiplier, layer->scale.shift);
        *output++ = (int8_t)tinyengine_saturate(steps, &layer->output);
    }
}
