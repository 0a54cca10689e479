/* What every generated model is written with. */
#ifndef TINYENGINE_MODEL_H
#define TINYENGINE_MODEL_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define TINYENGINE_ALIGNED(bytes) __attribute__((aligned(bytes)))

/* Layers reuse the arena's bytes under other types, so an optimiser must not move accesses from one to the next. */
#define TINYENGINE_BARRIER() __asm__ volatile("" ::: "memory")

#define TINYENGINE_TRY(call) \
    do { \
        const int status = call; \
        if (status) return status; \
    } while (0)

#endif
