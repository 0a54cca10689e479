/* The stand-in's convolutions. They refuse whatever the kernel that the real wrapper picks would get wrong. */
#include "stand_in.h"

static int32_t padding_right(const cmsis_nn_conv_params *p, const cmsis_nn_dims *in, const cmsis_nn_dims *filter,
                             const cmsis_nn_dims *out)
{
    return (out->w - 1) * p->stride.w + filter->w - in->w - p->padding.w;
}

static int is_undilated(const cmsis_nn_conv_params *p) { return p->dilation.w == 1 && p->dilation.h == 1; }

/* The scratch bytes of a convolution, or -1 if it would go wrong. */
static int32_t conv_scratch(const cmsis_nn_conv_params *p, const cmsis_nn_dims *in, const cmsis_nn_dims *filter,
                            const cmsis_nn_dims *out, int one_group)
{
    const int32_t column = filter->h * filter->w * in->c, right = padding_right(p, in, filter, out);
    if (one_group && filter->h * filter->w == 1 && !p->padding.w && !p->padding.h && is_undilated(p)) {
        if (right > 0 || (out->h - 1) * p->stride.h >= in->h) return -1;
        return DSP && p->stride.w == 1 && p->stride.h == 1 ? 4 * in->c : 0;
    }
    if (HELIUM && one_group && in->h == 1 && filter->h == 1 && p->dilation.w == 1 && p->stride.w * in->c % 4 == 0) {
        const int is_centred = within(right - p->padding.w, 0, 1) && !p->padding.h && out->h == 1;
        if (!is_centred || p->stride.w != 1 || filter->w > in->w) return -1;
        return column + right * in->c;
    }
    return HELIUM ? (column + 15) / 16 * 64 : (column + 3) / 4 * 16;
}

/* `depth` input channels make a group. The steps are those of the weights. */
static arm_cmsis_nn_status convolve(const cmsis_nn_conv_params *p, const cmsis_nn_per_channel_quant_params *scales,
                                    WEIGHTED_OPERANDS, int32_t depth, int32_t channel_step, int32_t tap_step)
{
    REQUIRE(valid_values(p->input_offset, p->output_offset, p->activation) && weights && in->n == out->n);
    REQUIRE(within(p->stride.w, 1, 65535) && within(p->stride.h, 1, 65535) && p->dilation.w > 0 && p->dilation.h > 0);
    REQUIRE(within(p->padding.w, 0, 65535) && within(p->padding.h, 0, 65535));
    REQUIRE(biases->c == out->c && word_aligned(bias) && in->c % depth == 0 && out->c % (in->c / depth) == 0);
    for (int32_t at = 0; at < volume(out); at++) {
        const int32_t c = at % out->c, x = at / out->c % out->w, y = at / out->c / out->w % out->h;
        const int32_t image = at / out->c / out->w / out->h, first = c / (out->c / (in->c / depth)) * depth;
        int32_t sum = bias ? bias[c] : 0;
        for (int32_t tap = 0; tap < filter->h * filter->w; tap++) {
            const int32_t row = y * p->stride.h - p->padding.h + tap / filter->w * p->dilation.h;
            const int32_t column = x * p->stride.w - p->padding.w + tap % filter->w * p->dilation.w;
            if (!within(row, 0, in->h - 1) || !within(column, 0, in->w - 1)) continue;
            const int8_t *pixel = input + ((image * in->h + row) * in->w + column) * in->c + first;
            for (int32_t i = 0; i < depth; i++) {
                sum += (pixel[i] + p->input_offset) * weights[c * channel_step + tap * tap_step + i];
            }
        }
        REQUIRE(valid_scale(scales->multiplier[c], scales->shift[c]));
        output[at] = clamp(rescale(sum, scales->multiplier[c], scales->shift[c]) + p->output_offset, p->activation);
    }
    return ARM_CMSIS_NN_SUCCESS;
}

arm_cmsis_nn_status arm_convolve_wrapper_s8(const cmsis_nn_context *context, const cmsis_nn_conv_params *p,
                                            const cmsis_nn_per_channel_quant_params *scales, WEIGHTED_OPERANDS)
{
    REQUIRE(valid_dims(in, 65535) && valid_dims(filter, 65535) && valid_dims(out, 65535) && filter->n == out->c);
    REQUIRE(bias || filter->c == in->c);
    const int32_t scratch = conv_scratch(p, in, filter, out, filter->c == in->c);
    REQUIRE(scratch >= 0 && claim(context, scratch, in, input, out, output));
    const int32_t depth = filter->c, size = filter->h * filter->w * depth;
    REQUIRE(!convolve(p, scales, in, input, filter, weights, biases, bias, out, output, depth, size, depth));
    return OUTCOME;
}

arm_cmsis_nn_status arm_depthwise_conv_wrapper_s8(const cmsis_nn_context *context, const cmsis_nn_dw_conv_params *p,
                                                  const cmsis_nn_per_channel_quant_params *scales, WEIGHTED_OPERANDS)
{
    const cmsis_nn_conv_params conv = {p->input_offset, p->output_offset, p->stride,
                                       p->padding,      p->dilation,      p->activation};
    const int32_t taps = filter->h * filter->w;
    int32_t scratch = 0;
    REQUIRE(valid_dims(in, 65535) && valid_dims(filter, 65535) && valid_dims(out, 65535));
    REQUIRE(filter->n == 1 && filter->c == out->c && in->c * p->ch_mult == out->c && in->h < 32768 && in->w < 32768);
    if (HELIUM && in->c == 1 && out->c > 1) {
        scratch = conv_scratch(&conv, in, filter, out, 1);
        REQUIRE(scratch >= 0);
        scratch += volume(filter);
    } else if (p->ch_mult == 1 && in->n == 1 && is_undilated(&conv)) {
        if (HELIUM) {
            REQUIRE(bias || out->c <= 124);
            scratch = 496 * taps;
        } else if (filter->h == 3 && filter->w == 3 && p->padding.h <= 1 && p->padding.w <= 1) {
            REQUIRE(padding_right(&conv, in, filter, out) <= 1);
        } else if (DSP) {
            REQUIRE(p->padding.h <= filter->h && (out->h - 1) * p->stride.h - p->padding.h <= in->h);
            scratch = 2 * taps * in->c;
        }
    }
    REQUIRE(claim(context, scratch, in, input, out, output));
    REQUIRE(!convolve(&conv, scales, in, input, filter, weights, biases, bias, out, output, 1, 1, out->c));
    return OUTCOME;
}
