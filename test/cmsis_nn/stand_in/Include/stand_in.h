/* The checks and arithmetic that the stand-in's functions share. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <string.h>

#include "arm_nnfunctions.h"

#if defined(ARM_MATH_MVEI)
enum { HELIUM = 1, DSP = 0 };
#elif defined(ARM_MATH_DSP)
enum { HELIUM = 0, DSP = 1 };
#else
enum { HELIUM = 0, DSP = 0 };
#endif

#define REQUIRE(condition) \
    do { \
        if (!(condition)) return ARM_CMSIS_NN_ARG_ERROR; \
    } while (0)

#ifdef STAND_IN_FAILS
#define OUTCOME ARM_CMSIS_NN_FAILURE
#else
#define OUTCOME ARM_CMSIS_NN_SUCCESS
#endif

static inline int within(int32_t value, int32_t low, int32_t high) { return low <= value && value <= high; }
static inline int32_t volume(const cmsis_nn_dims *d) { return d->n * d->h * d->w * d->c; }
static inline int word_aligned(const void *pointer) { return (uintptr_t)pointer % 4 == 0; }
static inline int valid_scale(int32_t multiplier, int32_t shift) { return multiplier >= 0 && within(shift, -31, 30); }

static inline int valid_dims(const cmsis_nn_dims *d, int32_t most)
{
    return within(d->n, 1, most) && within(d->h, 1, most) && within(d->w, 1, most) && within(d->c, 1, most);
}

static inline int valid_values(int32_t input_offset, int32_t output_offset, cmsis_nn_activation range)
{
    return within(input_offset, -127, 128) && within(output_offset, -128, 127) && within(range.min, -128, range.max) &&
           range.max <= 127;
}

static inline int apart(const void *a, int32_t a_bytes, const void *b, int32_t b_bytes)
{
    return a && b && ((uintptr_t)a + a_bytes <= (uintptr_t)b || (uintptr_t)b + b_bytes <= (uintptr_t)a);
}

/* For a function that works forwards, one element at a time. */
static inline int trails(const int8_t *output, const int8_t *input, int32_t count)
{
    return apart(output, count, input, count) || (output && (uintptr_t)output <= (uintptr_t)input);
}

/* Checks that the three buffers are distinct, and spoils the scratch that the real kernel would use. */
static inline int claim(const cmsis_nn_context *context, int32_t bytes, const cmsis_nn_dims *in, const int8_t *input,
                        const cmsis_nn_dims *out, const int8_t *output)
{
    if (!context || !apart(input, volume(in), output, volume(out))) return 0;
    if (!bytes) return 1;
    if (context->size < bytes || !word_aligned(context->buf)) return 0;
    if (!apart(context->buf, bytes, input, volume(in)) || !apart(context->buf, bytes, output, volume(out))) return 0;
    memset(context->buf, 0xC5, (size_t)bytes);
    return 1;
}

static inline int32_t multiply(int32_t a, int32_t b) { return (int32_t)(((int64_t)a * b + (1 << 30)) >> 31); }

/* Rounds halves away from zero. */
static inline int32_t shift_right(int32_t value, int32_t bits)
{
    const int64_t half = ((int64_t)1 << bits) / 2;
    return (int32_t)(value < 0 ? -((half - value) >> bits) : (half + value) >> bits);
}

static inline int32_t rescale(int32_t value, int32_t multiplier, int32_t shift)
{
    return shift > 0 ? multiply(value * (1 << shift), multiplier) : shift_right(multiply(value, multiplier), -shift);
}

static inline int8_t clamp(int32_t value, cmsis_nn_activation range)
{
    return (int8_t)(value < range.min ? range.min : value > range.max ? range.max : value);
}

#endif
