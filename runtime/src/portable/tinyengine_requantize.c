#include "tinyengine_requantize.h"

static int32_t requantized(const tinyengine_requantize_layer *layer, int32_t value)
{
    const int32_t centred = value - layer->input_zero_point;
    const int32_t steps = tinyengine_rescale(centred, layer->scale.multiplier, layer->scale.shift);
    return tinyengine_saturate(steps, &layer->output);
}

#define DEFINE_REQUANTIZE(name, from, to)                                              \
    void name(const tinyengine_requantize_layer *layer, const from *input, to *output) \
    {                                                                                  \
        for (int32_t i = 0; i < layer->count; i++) {                                   \
            output[i] = (to)requantized(layer, input[i]);                              \
        }                                                                              \
    }

DEFINE_REQUANTIZE(tinyengine_requantize_int8_int16, int8_t, int16_t)
DEFINE_REQUANTIZE(tinyengine_requantize_int16_int8, int16_t, int8_t)
DEFINE_REQUANTIZE(tinyengine_requantize_int16_int16, int16_t, int16_t)
