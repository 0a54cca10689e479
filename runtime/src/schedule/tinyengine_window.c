#include "tinyengine_window.h"

void tinyengine_window_rows(const tinyengine_window *window, const void *tensor, int32_t y, const void **rows)
{
    const void **end = rows + window->taps;
    uint32_t row = (uint32_t)(y * window->stride - window->pad); /* rows above the image wrap to large numbers */
    uint32_t *unfilled = NULL;
    do {
        if (row < window->height) {
            uint32_t slot = row < window->slots ? row : row % window->slots;
            *rows = (const uint8_t *)tensor + slot * window->row_bytes;
        } else {
            *rows = unfilled = (uint32_t *)window->pad_row;
        }
        row += (uint32_t)window->dilation;
    } while (++rows != end);
    if (unfilled) {
        const uint32_t word = window->pad_word, *last = unfilled + (window->row_bytes - 1) / 4;
        do *unfilled = word;
        while (unfilled++ != last);
    }
}
