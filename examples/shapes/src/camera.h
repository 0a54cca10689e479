/* Stands in for a grey camera that delivers one row at a time. */
#pragma once

#include <stdint.h>

/* In the order of the model's classes. */
enum { DISC, SQUARE };

struct shape {
    uint8_t kind, x, y, size, grey;
};

struct scene {
    uint8_t background, count;
    struct shape shapes[3];
};

void camera_read_row(const struct scene *scene, int y, uint8_t *pixels, int width);
