/* The stand-in's sum and product. */
#include "stand_in.h"

static int valid(const int8_t *a, const int8_t *b, int32_t a_offset, int32_t b_offset, ELEMENTWISE_RESULT)
{
    const cmsis_nn_activation range = {low, high};
    return count > 0 && trails(output, a, count) && trails(output, b, count) && valid_scale(multiplier, shift) &&
           valid_values(a_offset, offset, range) && valid_values(b_offset, offset, range);
}

arm_cmsis_nn_status arm_elementwise_add_s8(const int8_t *a, const int8_t *b, int32_t a_offset, int32_t a_multiplier,
                                           int32_t a_shift, int32_t b_offset, int32_t b_multiplier, int32_t b_shift,
                                           int32_t left_shift, ELEMENTWISE_RESULT)
{
    REQUIRE(valid(a, b, a_offset, b_offset, output, offset, multiplier, shift, low, high, count));
    REQUIRE(left_shift == 20 && valid_scale(a_multiplier, a_shift) && valid_scale(b_multiplier, b_shift));
    for (int32_t i = 0; i < count; i++) {
        const int32_t sum = rescale((a[i] + a_offset) * (1 << left_shift), a_multiplier, a_shift) +
                            rescale((b[i] + b_offset) * (1 << left_shift), b_multiplier, b_shift);
        output[i] = clamp(rescale(sum, multiplier, shift) + offset, (cmsis_nn_activation){low, high});
    }
    return OUTCOME;
}

arm_cmsis_nn_status arm_elementwise_mul_s8(const int8_t *a, const int8_t *b, int32_t a_offset, int32_t b_offset,
                                           ELEMENTWISE_RESULT)
{
    REQUIRE(valid(a, b, a_offset, b_offset, output, offset, multiplier, shift, low, high, count));
    for (int32_t i = 0; i < count; i++) {
        const int32_t product = (a[i] + a_offset) * (b[i] + b_offset);
        output[i] = clamp(rescale(product, multiplier, shift) + offset, (cmsis_nn_activation){low, high});
    }
    return OUTCOME;
}
