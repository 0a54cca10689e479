#include "tinyengine_sum_pixels.h"

#define HALFWORD_CAPACITY 256 /* bytes that add up without a carry */

/* Four aligned bytes, the first one lowest. */
static inline uint32_t load_word(const int8_t *bytes)
{
#if defined(__GNUC__) && defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    typedef uint32_t __attribute__((may_alias)) word;
    return *(const word *)(const void *)bytes;
#else
    const uint8_t *b = (const uint8_t *)bytes;
    return b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
#endif
}

void tinyengine_sum_pixels(const int8_t *input, int32_t pixels, int32_t channels, int32_t *totals)
{
    while (pixels > 0) {
        const int32_t batch = tinyengine_min(pixels, HALFWORD_CAPACITY);
        for (int32_t channel = 0; channel < channels; channel += 4) {
            const int8_t *column = input + channel;
            uint32_t all = 0, odd = 0;
            int32_t at = (batch - 1) * channels;
            do {
                const uint32_t word = load_word(column + at) ^ 0x80808080u;
                all += word;
                odd += word >> 8 & 0x00FF00FFu;
                at -= channels;
            } while (at >= 0);
            const uint32_t even = all - (odd << 8);
            int32_t *total = totals + channel;
            total[0] += (int32_t)(even & 0xFFFF);
            total[1] += (int32_t)(odd & 0xFFFF);
            total[2] += (int32_t)(even >> 16);
            total[3] += (int32_t)(odd >> 16);
        }
        input += batch * channels;
        pixels -= batch;
    }
}
