/* The loops that pools of every type share. A pool computes one output row a call. */
#ifndef TINYENGINE_POOL_WINDOW_H
#define TINYENGINE_POOL_WINDOW_H

#include "tinyengine_common.h"

/* Positions along a row count elements, not pixels. No window is all padding. */
typedef struct {
    int32_t start, stride, width; /* of the windows; the first may start before the row */
    int32_t row_length;
    int32_t outputs; /* pixels */
    int32_t channels;
    int32_t height; /* of the window */
} tinyengine_pool_window;

/* The body of a function of `layer`, `rows` and `output`. `rows` has the input row under each row of the window, or
 * NULL for padding. For each group of `lanes` channels it runs `begin`, then `take` with each `tap` inside the input,
 * then `finish`, which knows their `count`. */
#define TINYENGINE_POOL_ROW(element, lanes, begin, take, finish)                                           \
    const tinyengine_pool_window *window = &layer->window;                                                 \
    const int32_t channels = window->channels;                                                             \
    const void *const *rows_end = rows + window->height;                                                   \
    while (!*rows) {                                                                                       \
        rows++;                                                                                            \
    }                                                                                                      \
    while (!rows_end[-1]) {                                                                                \
        rows_end--;                                                                                        \
    }                                                                                                      \
    for (int32_t x = 0; x < window->outputs; x++) {                                                        \
        const int32_t start = window->start + x * window->stride, first = tinyengine_max(start, 0);        \
        const int32_t last = tinyengine_min(start + window->width, window->row_length) - channels - first; \
        const int32_t count = (int32_t)(rows_end - rows) * (last / channels + 1);                          \
        (void)count;                                                                                       \
        int32_t channel = first;                                                                           \
        do {                                                                                               \
            begin;                                                                                         \
            const void *const *row = rows;                                                                 \
            do {                                                                                           \
                const element *column = (const element *)*row + channel;                                   \
                int32_t at = last;                                                                         \
                do {                                                                                       \
                    const element *tap = column + at;                                                      \
                    take;                                                                                  \
                } while ((at -= channels) >= 0);                                                           \
            } while (++row != rows_end);                                                                   \
            finish;                                                                                        \
            output += lanes;                                                                               \
        } while ((channel += lanes) < first + channels);                                                   \
    }

#endif
