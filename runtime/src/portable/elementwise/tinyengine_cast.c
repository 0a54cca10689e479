#include "tinyengine_cast.h"

static int32_t truncated(float value, int32_t low, int32_t high)
{
    if (value > (float)low) {
        return value < (float)high ? (int32_t)value : high;
    }
    return value <= (float)low ? low : 0;
}

#define WRAPPED(value, low, high) (value)

/* The arena is aligned for 4 bytes only, which is too little for a direct load of an int64. */
#define LOAD_BYTES(x, at) memcpy(&x, (const uint8_t *)input + (size_t)(at) * sizeof x, sizeof x)
#define LOAD(x, at) x = input[at]

#define DEFINE_CAST(from, from_type, load, to, to_type, result) \
    TINYENGINE_CAST(from, from_type, to, to_type)               \
    {                                                           \
        for (int32_t i = 0; i < count; i++) {                   \
            from_type x;                                        \
            load(x, i);                                         \
            output[i] = (to_type)(result);                      \
        }                                                       \
    }

#define DEFINE_CASTS_FROM(from, type, load, narrowed)                                \
    DEFINE_CAST(from, type, load, truth, uint8_t, x != 0)                            \
    DEFINE_CAST(from, type, load, int8, int8_t, narrowed(x, INT8_MIN, INT8_MAX))     \
    DEFINE_CAST(from, type, load, uint8, uint8_t, narrowed(x, 0, UINT8_MAX))         \
    DEFINE_CAST(from, type, load, int16, int16_t, narrowed(x, INT16_MIN, INT16_MAX)) \
    DEFINE_CAST(from, type, load, int32, int32_t, narrowed(x, INT32_MIN, INT32_MAX)) \
    DEFINE_CAST(from, type, load, float32, float, x)

DEFINE_CASTS_FROM(int8, int8_t, LOAD, WRAPPED)
DEFINE_CASTS_FROM(uint8, uint8_t, LOAD, WRAPPED)
DEFINE_CASTS_FROM(int16, int16_t, LOAD, WRAPPED)
DEFINE_CASTS_FROM(int32, int32_t, LOAD, WRAPPED)
DEFINE_CASTS_FROM(int64, int64_t, LOAD_BYTES, WRAPPED)
DEFINE_CASTS_FROM(float32, float, LOAD, truncated)
