/* The stand-in's dense layers. */
#include "stand_in.h"

/* `step` is 0 for one scale, and 1 for one a channel. */
static arm_cmsis_nn_status dense(const cmsis_nn_context *context, const cmsis_nn_fc_params *p,
                                 const int32_t *multipliers, const int32_t *shifts, int32_t step, WEIGHTED_OPERANDS)
{
    const int32_t depth = filter->n, channels = out->c;
    REQUIRE(valid_values(p->input_offset, p->output_offset, p->activation) && !p->filter_offset && weights);
    REQUIRE(valid_dims(in, INT32_MAX) && volume(in) == in->n * depth && volume(out) == in->n * channels);
    REQUIRE(filter->c == channels && biases->c == channels && word_aligned(bias));
    REQUIRE(claim(context, 0, in, input, out, output));
    REQUIRE(!HELIUM || (context->buf && word_aligned(context->buf) && context->size >= 4 * channels));
    for (int32_t at = 0; at < volume(out); at++) {
        const int32_t c = at % channels;
        int32_t kernel_sum = bias ? bias[c] : 0, products = 0;
        for (int32_t i = 0; i < depth; i++) {
            kernel_sum += p->input_offset * weights[c * depth + i];
            products += input[at / channels * depth + i] * weights[c * depth + i];
        }
        REQUIRE(!HELIUM || ((const int32_t *)context->buf)[c] == kernel_sum);
        REQUIRE(valid_scale(multipliers[c * step], shifts[c * step]));
        const int32_t steps = rescale(kernel_sum + products, multipliers[c * step], shifts[c * step]);
        output[at] = clamp(steps + p->output_offset, p->activation);
    }
    return ARM_CMSIS_NN_SUCCESS;
}

arm_cmsis_nn_status arm_fully_connected_s8(const cmsis_nn_context *context, const cmsis_nn_fc_params *p,
                                           const cmsis_nn_per_tensor_quant_params *scale, WEIGHTED_OPERANDS)
{
    REQUIRE(!dense(context, p, &scale->multiplier, &scale->shift, 0, in, input, filter, weights, biases, bias, out,
                   output));
    return OUTCOME;
}

arm_cmsis_nn_status arm_fully_connected_per_channel_s8(const cmsis_nn_context *context, const cmsis_nn_fc_params *p,
                                                       const cmsis_nn_per_channel_quant_params *scales,
                                                       WEIGHTED_OPERANDS)
{
    REQUIRE(!dense(context, p, scales->multiplier, scales->shift, 1, in, input, filter, weights, biases, bias, out,
                   output));
    return OUTCOME;
}
