/* int8 pooling, a row at a time. */
#ifndef TINYENGINE_POOL_H
#define TINYENGINE_POOL_H

#include "tinyengine_fixed_point.h"
#include "tinyengine_span.h"

typedef struct {
    tinyengine_axis x;
    int32_t rows; /* the window's height */
    int32_t channels;
    int8_t low, high; /* the activation's bounds */
} tinyengine_pool_layer;

/* `rows` has the input row under each row of the window, or NULL for padding. No window is all padding. */
void tinyengine_average_pool_row(const tinyengine_pool_layer *layer, const void *const *rows, int8_t *output);
void tinyengine_max_pool_row(const tinyengine_pool_layer *layer, const void *const *rows, int8_t *output);

#endif
