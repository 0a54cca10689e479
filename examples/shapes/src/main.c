/* Finds discs and squares in pictures that arrive row by row, and are never stored. */
#include <stdio.h>
#include <tinyengine.h>

#include "board.h"
#include "camera.h"
#include "scenes.h"

#define MAX_BOXES 8
#define THRESHOLD 0.5f

static const char *const names[] = {[DISC] = "disc", [SQUARE] = "square"};

/* Returns the number of boxes, or a negative TINYENGINE_ERROR_*. */
static int look_at(const struct scene *scene, tinyengine_box *boxes)
{
    for (int y = 0; y < TE_SHAPES_INPUT_ROWS; y++) {
        uint8_t row[TE_SHAPES_ROW_BYTES];
        camera_read_row(scene, y, row, TE_SHAPES_ROW_BYTES);
        for (int x = 0; x < TE_SHAPES_ROW_BYTES; x++)
            row[x] ^= 0x80; /* The model takes pixel - 128, as int8. */

        int status = te_shapes_push_row(row);
        if (status != 0)
            return status;
    }
    return te_shapes_detect(boxes, MAX_BOXES, THRESHOLD);
}

/* Small C libraries' printf has no %f. */
static int nearest(float value)
{
    return (int)(value < 0 ? value - 0.5f : value + 0.5f);
}

static int report(const struct scene *scene)
{
    for (const struct shape *s = scene->shapes; s < scene->shapes + scene->count; s++)
        printf("  drawn %-6s (%2d, %2d) to (%2d, %2d)\n", names[s->kind], s->x, s->y, s->x + s->size, s->y + s->size);

    tinyengine_box boxes[MAX_BOXES];
    int count = look_at(scene, boxes);
    if (count < 0) {
        printf("inference failed with %d\n", count);
        return count;
    }
    for (const tinyengine_box *b = boxes; b < boxes + count; b++)
        printf("  found %-6s (%2d, %2d) to (%2d, %2d), %d%%\n", names[b->class_id], nearest(b->x0), nearest(b->y0),
               nearest(b->x1), nearest(b->y1), nearest(100 * b->score));
    return 0;
}

int main(void)
{
    board_init();
    do {
        for (unsigned i = 0; i < sizeof scenes / sizeof scenes[0]; i++) {
            printf("scene %u\n", i);
            if (report(&scenes[i]) != 0)
                return 1;
        }
    } while (board_repeat());
    return 0;
}
