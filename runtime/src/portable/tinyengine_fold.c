#include "tinyengine_fold.h"

#define DEFINE_FOLD(name, combined)                                              \
    void name(const tinyengine_walk *walk, const int8_t *input, int32_t *totals) \
    {                                                                            \
        const tinyengine_loop run = walk->loops[0];                              \
        tinyengine_cursor cursor = {{0}, {0}};                                   \
        do {                                                                     \
            const int8_t *from = input + cursor.offset[0];                       \
            int32_t *to = totals + cursor.offset[1];                             \
            for (int32_t i = 0; i < run.count; i++) {                            \
                const int32_t value = from[i * run.step[0]];                     \
                const int32_t total = to[i * run.step[1]];                       \
                to[i * run.step[1]] = combined;                                  \
            }                                                                    \
        } while (tinyengine_advance(walk, &cursor));                             \
    }

DEFINE_FOLD(tinyengine_fold_sum, total + value)
DEFINE_FOLD(tinyengine_fold_max, tinyengine_max(total, value))
