/* The stand-in's softmax, in the fixed point of TFLite's reference. It has no status, so a bad call traps. */
#include "stand_in.h"

/* e^x in Q31, for x <= 0 in Q26. */
static int32_t exponential(int32_t x)
{
    static const int32_t of_quarters[] = {1672461947, 1302514674, 790015084, 290630308, 39332535, 720401, 242};
    const int32_t quarter = 1 << 24, of_eighth = 1895147668, third = 715827883;
    const int32_t rest = (x & (quarter - 1)) - quarter, d = rest * 32 + (1 << 28), d2 = multiply(d, d);
    const int32_t tail = shift_right(multiply(shift_right(multiply(d2, d2), 2) + multiply(d2, d), third) + d2, 1);
    int32_t result = of_eighth + multiply(of_eighth, d + tail);
    for (int bit = 0; bit < 7; bit++) {
        if ((rest - x) & (quarter << bit)) result = multiply(result, of_quarters[bit]);
    }
    return x ? result : INT32_MAX;
}

/* 1 / x in Q31, for x in [1, 2) in Q30. */
static int32_t reciprocal(int32_t x)
{
    int32_t guess = 1515870810 + multiply(x, -1010580540);
    for (int i = 0; i < 3; i++) guess += 4 * multiply(guess, (1 << 29) - multiply(x, guess));
    return guess < 1 << 30 ? 2 * guess : INT32_MAX;
}

static int32_t weight(int32_t difference, int32_t multiplier, int32_t shift, int32_t least_difference)
{
    if (difference < least_difference) return 0;
    return exponential(multiply((int32_t)(difference * ((int64_t)1 << shift)), multiplier));
}

void arm_softmax_s8(const int8_t *input, int32_t vectors, int32_t depth, int32_t multiplier, int32_t shift,
                    int32_t least_difference, int8_t *output)
{
    const int in_range = vectors > 0 && within(depth, 1, 511) && multiplier > 0 && within(shift, 0, 31);
    if (!in_range || least_difference != -((31 << 26) >> shift) || !trails(output, input, vectors * depth)) {
        __builtin_trap();
    }
    for (; vectors--; input += depth, output += depth) {
        int32_t greatest = INT8_MIN, sum = 0, bits = 34;
        for (int32_t i = 0; i < depth; i++) greatest = input[i] > greatest ? input[i] : greatest;
        for (int32_t i = 0; i < depth; i++) {
            sum += shift_right(weight(input[i] - greatest, multiplier, shift, least_difference), 12);
        }
        for (; sum < 1 << 30; sum *= 2) bits--;
        for (int32_t i = 0; i < depth; i++) {
            const int32_t own = weight(input[i] - greatest, multiplier, shift, least_difference);
            const int32_t share = multiply(reciprocal(sum), own);
            output[i] = clamp(shift_right(share, bits) + INT8_MIN, (cmsis_nn_activation){INT8_MIN, INT8_MAX});
        }
    }
}
