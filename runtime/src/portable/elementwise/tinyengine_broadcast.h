/* The loops of every function of two operands. The output may start at or before an operand of its own size. */
#ifndef TINYENGINE_BROADCAST_H
#define TINYENGINE_BROADCAST_H

#include "tinyengine_walk.h"

/* Steps are in elements: of the two operands, and of the output, which is written in order. */
typedef struct {
    tinyengine_loop run;   /* the innermost loop */
    tinyengine_walk outer; /* its first loop is inline too, as runs along the channels are often short */
} tinyengine_broadcast;

#define TINYENGINE_BINARY(name, layer_type, type, b_type) \
    void tinyengine_binary_##name(const layer_type *stored, const type *a, const b_type *b, type *output)

/* `result` is an expression in the elements x and y, and `layer`: a copy, which stores cannot be taken to change. */
#define TINYENGINE_DEFINE_BINARY(name, layer_type, type, b_type, result)              \
    TINYENGINE_BINARY(name, layer_type, type, b_type)                                 \
    {                                                                                 \
        const layer_type layer = *stored;                                             \
        const tinyengine_broadcast *const loops = layer.loops;                        \
        const tinyengine_loop *const runs = &loops->outer.loops[0];                   \
        const int32_t a_step = loops->run.step[0], b_step = loops->run.step[1];       \
        tinyengine_cursor cursor = {{0}, {0}};                                        \
        do {                                                                          \
            for (int32_t run = 0; run < runs->count; run++) {                         \
                const type *next_a = a + (cursor.offset[0] + run * runs->step[0]);    \
                const b_type *next_b = b + (cursor.offset[1] + run * runs->step[1]);  \
                type *const end = output + loops->run.count;                          \
                do {                                                                  \
                    const type x = *next_a;                                           \
                    const b_type y = *next_b;                                         \
                    next_a += a_step;                                                 \
                    next_b += b_step;                                                 \
                    *output++ = (type)(result);                                       \
                } while (output != end);                                              \
            }                                                                         \
        } while (loops->outer.loops[1].count && tinyengine_advance(&loops->outer, &cursor)); \
    }

#endif
