/* CAST, from first element to last. Integers wrap; floats are truncated and saturate, and a NaN becomes 0. */
#ifndef TINYENGINE_CAST_H
#define TINYENGINE_CAST_H

#include "tinyengine_common.h"

#define TINYENGINE_CAST(from, from_type, to, to_type) \
    void tinyengine_cast_##from##_##to(const from_type *input, to_type *output, int32_t count)

#define TINYENGINE_CASTS_FROM(from, type)        \
    TINYENGINE_CAST(from, type, truth, uint8_t); \
    TINYENGINE_CAST(from, type, int8, int8_t);   \
    TINYENGINE_CAST(from, type, uint8, uint8_t); \
    TINYENGINE_CAST(from, type, int16, int16_t); \
    TINYENGINE_CAST(from, type, int32, int32_t); \
    TINYENGINE_CAST(from, type, float32, float)

TINYENGINE_CASTS_FROM(int8, int8_t);
TINYENGINE_CASTS_FROM(uint8, uint8_t);
TINYENGINE_CASTS_FROM(int16, int16_t);
TINYENGINE_CASTS_FROM(int32, int32_t);
TINYENGINE_CASTS_FROM(int64, int64_t);
TINYENGINE_CASTS_FROM(float32, float);

#endif
