/* What the headers of all models have in common. */
#ifndef TINYENGINE_API_H
#define TINYENGINE_API_H

#include <stddef.h>
#include <stdint.h>

/* What an inference returns in place of 0. The bundled kernels cannot fail. */
#define TINYENGINE_ERROR_KERNEL (-1) /* a kernel from outside tinyengine reported a failure */
#define TINYENGINE_ERROR_ABORTED (-3) /* the application's layer hook asked for it */
#define TINYENGINE_ERROR_SELF_TEST (-4) /* the built-in input did not give its known output */

/* What a detector found. The corners are in input pixels, and may lie outside the image. */
typedef struct {
    float x0, y0, x1, y1, score;
    int32_t class_id;
} tinyengine_box;

/* Rounds value / scale half away from zero, adds the zero point and clamps. NaN gives `low`. */
static inline int32_t tinyengine_quantize_value(float value, float scale, int32_t zero_point, int32_t low, int32_t high)
{
    float steps = value / scale;
    int32_t whole;
    if (!(steps > (float)(low - zero_point))) return low;
    if (steps >= (float)(high - zero_point)) return high;
    whole = (int32_t)steps;
    steps -= (float)whole;
    return zero_point + whole + (steps >= 0.5f) - (steps <= -0.5f);
}

/* The same for types of 32 and 64 bits, whose limits a float cannot hold. */
static inline int64_t tinyengine_quantize_wide(float value, float scale, int64_t zero_point, int64_t low, int64_t high)
{
    float steps = value / scale;
    int64_t whole;
    if (!(steps > (float)INT64_MIN)) return low;
    if (steps >= -(float)INT64_MIN) return high;
    whole = (int64_t)steps;
    steps -= (float)whole;
    whole += zero_point + (steps >= 0.5f) - (steps <= -0.5f);
    return whole < low ? low : whole > high ? high : whole;
}

#endif
