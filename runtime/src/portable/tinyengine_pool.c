#include "tinyengine_pool.h"

void tinyengine_average_pool_row(const tinyengine_pool_layer *layer, const void *const *rows, int8_t *output)
{
    const int32_t channels = layer->channels;
    for (int32_t x = 0; x < layer->x.outputs; x++) {
        const tinyengine_span span = tinyengine_span_at(&layer->x, x);
        const int32_t end = (span.pixel + span.count) * channels;
        for (int32_t channel = 0; channel < channels; channel++) {
            int32_t sum = 0, count = 0;
            for (int32_t y = 0; y < layer->rows; y++) {
                const int8_t *row = (const int8_t *)rows[y];
                if (row) {
                    for (int32_t at = span.pixel * channels + channel; at < end; at += channels) {
                        sum += row[at];
                    }
                    count += span.count;
                }
            }
            *output++ = (int8_t)tinyengine_clamp(tinyengine_round_divide(sum, count), layer->low, layer->high);
        }
    }
}

void tinyengine_max_pool_row(const tinyengine_pool_layer *layer, const void *const *rows, int8_t *output)
{
    const int32_t channels = layer->channels;
    for (int32_t x = 0; x < layer->x.outputs; x++) {
        const tinyengine_span span = tinyengine_span_at(&layer->x, x);
        const int32_t end = (span.pixel + span.count) * channels;
        for (int32_t channel = 0; channel < channels; channel++) {
            int32_t greatest = layer->low;
            for (int32_t y = 0; y < layer->rows; y++) {
                const int8_t *row = (const int8_t *)rows[y];
                if (row) {
                    for (int32_t at = span.pixel * channels + channel; at < end; at += channels) {
                        greatest = tinyengine_max(greatest, row[at]);
                    }
                }
            }
            *output++ = (int8_t)tinyengine_min(greatest, layer->high);
        }
    }
}
