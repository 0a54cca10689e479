#include "tinyengine_softmax.h"

/* Qn is fixed point with n fraction bits. Each rounding is the reference kernel's, so none may be simplified. */

#define Q26_QUARTER ((int32_t)1 << 24)
#define Q29_ONE ((int32_t)1 << 29)
#define Q19_512 ((uint32_t)1 << 28)

/* e^x in Q31, for x in [-1/4, 0) in Q31: four terms of the series around -1/8. */
static int32_t exp_of_fraction(int32_t x)
{
    const int32_t exp_of_centre = 1895147668, third = 715827883;
    const int32_t d = x + ((int32_t)1 << 28);
    const int32_t d2 = tinyengine_multiply_q31(d, d);
    const int32_t d3 = tinyengine_multiply_q31(d2, d);
    const int32_t d4 = tinyengine_multiply_q31(d2, d2);
    const int32_t higher = tinyengine_multiply_q31(((d4 + 2) >> 2) + d3, third) + d2; /* never negative */
    return exp_of_centre + tinyengine_multiply_q31(exp_of_centre, d + ((higher + 1) >> 1));
}

/* The weight in Q31 of an input that lies `below` steps under the greatest. */
static int32_t weight(const tinyengine_softmax_layer *layer, int32_t below)
{
    /* e^(-1/4), e^(-1/2), ... e^-16 */
    static const int32_t factors[] = {1672461947, 1302514674, 790015084, 290630308, 39332535, 720401, 242};
    if (below > layer->radius) {
        return 0;
    }
    const int32_t x = tinyengine_multiply_q31(-(below << layer->scale.shift), layer->scale.multiplier);
    if (x == 0) {
        return INT32_MAX;
    }
    const int32_t fraction = (x & (Q26_QUARTER - 1)) - Q26_QUARTER;
    int32_t result = exp_of_fraction(fraction * 32);
    const int32_t *factor = factors;
    for (int32_t quarters = (fraction - x) >> 24; quarters; quarters >>= 1, factor++) {
        if (quarters & 1) {
            result = tinyengine_multiply_q31(result, *factor);
        }
    }
    return result;
}

/* 1 / (2 * half) in Q31, for half in [1/2, 1) in Q31: three Newton steps from 48/17 - 32/17 * half. */
static int32_t reciprocal(int32_t half)
{
    int32_t estimate = 1515870810 + tinyengine_multiply_q31(half, -1010580540); /* Q29 */
    for (int step = 0; step < 3; step++) {
        estimate += 4 * tinyengine_multiply_q31(estimate, Q29_ONE - tinyengine_multiply_q31(half, estimate));
    }
    return estimate >= 2 * Q29_ONE ? INT32_MAX : 2 * estimate;
}

void tinyengine_softmax(const tinyengine_softmax_layer *layer, const int8_t *input, int8_t *output)
{
    const int32_t depth = layer->depth;
    for (int32_t vector = 0; vector < layer->vectors; vector++, input += depth, output += depth) {
        int32_t greatest = INT8_MIN;
        for (int32_t i = 0; i < depth; i++) {
            greatest = tinyengine_max(greatest, input[i]);
        }

        /* From a sum of 512 on, every output rounds to nothing; stopping there also rules out overflow. */
        uint32_t sum = 0;
        for (int32_t i = 0; i < depth && sum < Q19_512; i++) {
            sum += ((uint32_t)weight(layer, greatest - input[i]) + 2048) >> 12;
        }
        int32_t shift = 33; /* leaves 8 bits of a weight divided by the sum, less the final rounding bit */
        for (; sum < (uint32_t)1 << 30; sum <<= 1) {
            shift--;
        }
        const int32_t inverse = reciprocal((int32_t)sum);

        for (int32_t i = 0; i < depth; i++) {
            const int32_t share = tinyengine_multiply_q31(inverse, weight(layer, greatest - input[i]));
            const int32_t steps = ((share >> shift) + 1) >> 1;
            output[i] = (int8_t)(tinyengine_min(steps, 255) - 128);
        }
    }
}
