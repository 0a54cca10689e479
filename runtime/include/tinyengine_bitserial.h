/* Convolution of unsigned low-bit values on bit planes, with the semantics of TVM's bitserial_conv2d.
 * It needs no model. Names that start with tinyengine_planes_ are private.
 */
#ifndef TINYENGINE_BITSERIAL_H
#define TINYENGINE_BITSERIAL_H

#include "tinyengine_api.h"

#define TINYENGINE_ERROR_ARGUMENT (-2) /* nothing was written */

typedef enum {
    TINYENGINE_NHWC, /* the kernel is [kernel_height][kernel_width][channels][filters] */
    TINYENGINE_NCHW  /* the kernel is [filters][channels][kernel_height][kernel_width] */
} tinyengine_layout;

/* Sizes and strides are 1 to 32767, padding is 0 to 32767, and bits are 1 to 8. */
typedef struct {
    tinyengine_layout layout; /* of the input and the output */
    int32_t batches, height, width, channels;
    int32_t filters, kernel_height, kernel_width;
    int32_t stride_y, stride_x;
    int32_t pad_top, pad_left, pad_bottom, pad_right; /* with zeros */
    int32_t activation_bits, weight_bits;             /* the low bits of each byte; the rest are ignored */
    int32_t unipolar; /* 0: a weight w stands for itself; otherwise for 2 * w - (2^weight_bits - 1) */
} tinyengine_bitserial;

/* Sizes in uint32_t, as constant expressions. `padded_width` is pad_left + width + pad_right. */
#define TINYENGINE_BITSERIAL_WEIGHT_WORDS(filters, kernel_height, kernel_width, channels, weight_bits) \
    ((((kernel_height) * (channels) + 31) / 32) * (kernel_width) * (weight_bits) * (filters))
#define TINYENGINE_BITSERIAL_SCRATCH_WORDS(kernel_height, padded_width, channels, activation_bits) \
    ((((kernel_height) * (channels) + 31) / 32) * (padded_width) * (activation_bits))

/* A plane holds one bit of every value, in columns: the channels of all vertical taps, up to a whole word.
 * A window is then one run of words, in the input as in a filter.
 */
typedef struct {
    int32_t column;        /* words */
    int32_t height, width; /* of the output */
    int32_t padded_width, weight_words, scratch_words;
} tinyengine_planes_sizes;

static inline int tinyengine_planes_within(int32_t value, int32_t low, int32_t high)
{
    return value >= low && value <= high;
}

/* 0 if the description is out of range, or an index or a sum could pass 31 bits. */
static inline int tinyengine_planes_measure(const tinyengine_bitserial *c, tinyengine_planes_sizes *sizes)
{
    const int32_t counts[] = {c->batches,       c->height,       c->width,    c->channels, c->filters,
                              c->kernel_height, c->kernel_width, c->stride_y, c->stride_x};
    const int32_t pads[] = {c->pad_top, c->pad_left, c->pad_bottom, c->pad_right};
    int ok = c->layout == TINYENGINE_NHWC || c->layout == TINYENGINE_NCHW;
    for (int i = 0; i < 9; i++) ok &= tinyengine_planes_within(counts[i], 1, 32767);
    for (int i = 0; i < 4; i++) ok &= tinyengine_planes_within(pads[i], 0, 32767);
    ok &= tinyengine_planes_within(c->activation_bits, 1, 8) & tinyengine_planes_within(c->weight_bits, 1, 8);
    if (!ok) return 0;

    const int32_t padded_height = c->pad_top + c->height + c->pad_bottom;
    sizes->padded_width = c->pad_left + c->width + c->pad_right;
    if (padded_height < c->kernel_height || sizes->padded_width < c->kernel_width) return 0;
    sizes->column = (c->kernel_height * c->channels + 31) / 32;
    sizes->height = (padded_height - c->kernel_height) / c->stride_y + 1;
    sizes->width = (sizes->padded_width - c->kernel_width) / c->stride_x + 1;

    const int32_t largest_product = ((1 << c->activation_bits) - 1) * ((1 << c->weight_bits) - 1);
    const int32_t products[][3] = {
        {c->batches * c->channels, c->height, c->width},
        {c->batches * c->filters, sizes->height, sizes->width},
        {c->kernel_height * c->channels, c->kernel_width, c->filters},
        {c->kernel_height * c->channels, c->kernel_width, largest_product},
        {sizes->column, c->kernel_width * c->weight_bits, c->filters},
        {sizes->column, sizes->padded_width, c->activation_bits},
    };
    for (int i = 0; i < 6; i++) {
        if (products[i][0] > 0x7FFFFFFF / products[i][1] / products[i][2]) return 0;
    }
    sizes->weight_words = sizes->column * c->kernel_width * c->weight_bits * c->filters;
    sizes->scratch_words = sizes->column * sizes->padded_width * c->activation_bits;
    return 1;
}

/* Adds `count` values, `step` bytes apart, to cleared planes of `plane` words, from bit `at` of `column` on. */
static inline void tinyengine_planes_insert(uint32_t *column, int32_t plane, int32_t bits, int32_t at,
                                            const uint8_t *values, int32_t step, int32_t count)
{
    for (int32_t done = 0; done < count;) {
        const int32_t shift = (at + done) & 31, run = count - done < 32 - shift ? count - done : 32 - shift;
        for (int32_t bit = 0; bit < bits; bit++) {
            uint32_t word = 0;
            for (int32_t i = done + run - 1; i >= done; i--) word = word << 1 | ((uint32_t)values[i * step] >> bit & 1);
            column[bit * plane + ((at + done) >> 5)] |= word << shift;
        }
        done += run;
    }
}

static inline uint32_t tinyengine_planes_popcount(uint32_t word)
{
    word -= word >> 1 & 0x55555555u;
    word = (word & 0x33333333u) + (word >> 2 & 0x33333333u);
    return ((word + (word >> 4)) & 0x0F0F0F0Fu) * 0x01010101u >> 24;
}

/* A carry-save adder: adds a and b to `sum` in each bit position, and returns the carries. */
static inline uint32_t tinyengine_planes_add(uint32_t *sum, uint32_t a, uint32_t b)
{
    const uint32_t odd = a ^ b, carries = (a & b) | (odd & *sum);
    *sum ^= odd;
    return carries;
}

/* The bits that are set in both runs. The adders leave one population count for four words. */
static inline int32_t tinyengine_planes_common(const uint32_t *a, const uint32_t *b, int32_t words)
{
    uint32_t ones = 0, twos = 0, total = 0;
    if (words >= 4) {
        for (; words >= 4; words -= 4, a += 4, b += 4) {
            const uint32_t first = tinyengine_planes_add(&ones, a[0] & b[0], a[1] & b[1]);
            const uint32_t second = tinyengine_planes_add(&ones, a[2] & b[2], a[3] & b[3]);
            total += tinyengine_planes_popcount(tinyengine_planes_add(&twos, first, second));
        }
        total = 4 * total + 2 * tinyengine_planes_popcount(twos) + tinyengine_planes_popcount(ones);
    }
    while (words-- > 0) total += tinyengine_planes_popcount(*a++ & *b++);
    return (int32_t)total;
}

/* Packs the input under output row y, with its padding. */
static inline void tinyengine_planes_gather(const tinyengine_bitserial *c, const tinyengine_planes_sizes *sizes,
                                            const uint8_t *image, int32_t y, uint32_t *strip)
{
    const int32_t pixel_step = c->layout == TINYENGINE_NHWC ? c->channels : 1;
    const int32_t channel_step = c->layout == TINYENGINE_NHWC ? 1 : c->height * c->width;
    for (int32_t i = 0; i < sizes->scratch_words; i++) strip[i] = 0;
    for (int32_t tap = 0; tap < c->kernel_height; tap++) {
        const int32_t row = y * c->stride_y - c->pad_top + tap;
        if (row < 0 || row >= c->height) continue;
        for (int32_t x = 0; x < c->width; x++) {
            tinyengine_planes_insert(strip + (c->pad_left + x) * sizes->column, sizes->padded_width * sizes->column,
                                     c->activation_bits, tap * c->channels, image + (row * c->width + x) * pixel_step,
                                     channel_step, c->channels);
        }
    }
}

/* All filters of one pixel, whose results are `step` apart. */
static inline void tinyengine_planes_pixel(const tinyengine_bitserial *c, const tinyengine_planes_sizes *sizes,
                                           const uint32_t *window, const uint32_t *weights, int32_t *out, int32_t step)
{
    const int32_t words = c->kernel_width * sizes->column, plane = sizes->padded_width * sizes->column;
    int32_t most = 0; /* the sum if every bit of the weights were set */
    for (int32_t i = 0; c->unipolar && i < c->activation_bits; i++) {
        most += tinyengine_planes_common(window + i * plane, window + i * plane, words) << i;
    }
    most *= (1 << c->weight_bits) - 1;
    for (int32_t filter = 0; filter < c->filters; filter++) {
        int32_t sum = 0;
        for (int32_t j = 0; j < c->weight_bits; j++, weights += words) {
            for (int32_t i = 0; i < c->activation_bits; i++) {
                sum += tinyengine_planes_common(window + i * plane, weights, words) << (i + j);
            }
        }
        out[filter * step] = c->unipolar ? sum - (most - sum) : sum;
    }
}

/* Packs a kernel of one byte a weight into the `packed_words` at `packed`. Returns 0 or TINYENGINE_ERROR_ARGUMENT. */
static inline int tinyengine_bitserial_pack_weights(const tinyengine_bitserial *c, const uint8_t *kernel,
                                                    uint32_t *packed, size_t packed_words)
{
    tinyengine_planes_sizes sizes;
    if (!c || !kernel || !packed || !tinyengine_planes_measure(c, &sizes)) return TINYENGINE_ERROR_ARGUMENT;
    if (packed_words < (size_t)sizes.weight_words) return TINYENGINE_ERROR_ARGUMENT;
    const int32_t taps = c->kernel_height * c->kernel_width, plane = c->kernel_width * sizes.column;
    const int is_nhwc = c->layout == TINYENGINE_NHWC;
    for (int32_t i = 0; i < sizes.weight_words; i++) packed[i] = 0;
    for (int32_t filter = 0; filter < c->filters; filter++, packed += c->weight_bits * plane) {
        for (int32_t tap = 0; tap < taps; tap++) {
            const int32_t first = is_nhwc ? tap * c->channels * c->filters + filter : filter * c->channels * taps + tap;
            tinyengine_planes_insert(packed + tap % c->kernel_width * sizes.column, plane, c->weight_bits,
                                     tap / c->kernel_width * c->channels, kernel + first, is_nhwc ? c->filters : taps,
                                     c->channels);
        }
    }
    return 0;
}

/* Convolves an input of one byte a value. The output has `filters` channels, and along each axis
 * (padded size - kernel size) / stride + 1 pixels. No buffers may overlap. Returns 0 or TINYENGINE_ERROR_ARGUMENT.
 */
static inline int tinyengine_bitserial_conv2d(const tinyengine_bitserial *c, const uint8_t *input,
                                              const uint32_t *packed, int32_t *output, uint32_t *scratch,
                                              size_t scratch_words)
{
    tinyengine_planes_sizes sizes;
    if (!c || !input || !packed || !output || !scratch) return TINYENGINE_ERROR_ARGUMENT;
    if (!tinyengine_planes_measure(c, &sizes) || scratch_words < (size_t)sizes.scratch_words) {
        return TINYENGINE_ERROR_ARGUMENT;
    }
    const int32_t pixels = sizes.height * sizes.width;
    const int32_t pixel_step = c->layout == TINYENGINE_NHWC ? c->filters : 1;
    const int32_t filter_step = c->layout == TINYENGINE_NHWC ? 1 : pixels;
    for (int32_t batch = 0; batch < c->batches; batch++) {
        for (int32_t y = 0; y < sizes.height; y++) {
            tinyengine_planes_gather(c, &sizes, input, y, scratch);
            for (int32_t x = 0; x < sizes.width; x++) {
                tinyengine_planes_pixel(c, &sizes, scratch + x * c->stride_x * sizes.column, packed,
                                        output + (y * sizes.width + x) * pixel_step, filter_step);
            }
        }
        input += c->height * c->width * c->channels;
        output += pixels * c->filters;
    }
    return 0;
}

#endif
