#include "tinyengine_row.h"

typedef uint32_t __attribute__((may_alias)) word; /* the application's row may have any type */

void tinyengine_copy_row(void *destination, const void *source, uint32_t bytes)
{
    uint8_t *to = (uint8_t *)destination;
    const uint8_t *from = (const uint8_t *)source;
    if (((uintptr_t)to | (uintptr_t)from) % 4 == 0) {
        for (; bytes >= 16; bytes -= 16, to += 16, from += 16) {
            const word *in = (const word *)(const void *)from;
            word *out = (word *)(void *)to;
            const uint32_t a = in[0], b = in[1], c = in[2], d = in[3];
            out[0] = a, out[1] = b, out[2] = c, out[3] = d;
        }
    }
    while (bytes--) *to++ = *from++;
}
