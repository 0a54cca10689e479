#include "tinyengine_copy.h"

void tinyengine_copy(const tinyengine_copy_layer *layer, const void *input, void *output)
{
    const tinyengine_loop run = layer->walk.loops[0];
    tinyengine_cursor cursor = {{0}, {0}};
    do {
        const uint8_t *from = (const uint8_t *)input + layer->input_start + cursor.offset[0];
        uint8_t *to = (uint8_t *)output + layer->output_start + cursor.offset[1];
        if (layer->chunk == 1) {
            for (int32_t i = 0; i < run.count; i++) {
                to[i * run.step[1]] = from[i * run.step[0]];
            }
        } else {
            for (int32_t i = 0; i < run.count; i++) {
                memcpy(to + i * run.step[1], from + i * run.step[0], (size_t)layer->chunk);
            }
        }
    } while (tinyengine_advance(&layer->walk, &cursor));
}
