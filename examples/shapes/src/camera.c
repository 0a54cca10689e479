#include "camera.h"

#include <stdbool.h>

static bool covers(const struct shape *shape, int x, int y)
{
    /* Doubled distances from the centre stay whole numbers. */
    int dx = 2 * (x - shape->x) + 1 - shape->size;
    int dy = 2 * (y - shape->y) + 1 - shape->size;
    int limit = shape->size * shape->size;
    if (shape->kind == DISC)
        return dx * dx + dy * dy <= limit;
    return dx * dx <= limit && dy * dy <= limit;
}

/* From -16 to 15, as in training. The scenes' greys leave room for it. */
static int noise(void)
{
    static uint32_t state;
    state = state * 1664525u + 1013904223u;
    return (int)(state >> 27) - 16;
}

void camera_read_row(const struct scene *scene, int y, uint8_t *pixels, int width)
{
    for (int x = 0; x < width; x++) {
        int grey = scene->background;
        for (int i = 0; i < scene->count; i++)
            if (covers(&scene->shapes[i], x, y))
                grey = scene->shapes[i].grey;
        pixels[x] = (uint8_t)(grey + noise());
    }
}
