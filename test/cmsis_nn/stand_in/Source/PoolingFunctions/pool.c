/* The stand-in's pools. */
#include "stand_in.h"

static arm_cmsis_nn_status pool(POOL_ARGUMENTS, int averages)
{
    REQUIRE(valid_dims(in, INT32_MAX) && valid_dims(out, INT32_MAX) && in->n == out->n && in->c == out->c);
    REQUIRE(p->stride.w > 0 && p->stride.h > 0 && p->padding.w >= 0 && p->padding.h >= 0);
    REQUIRE(valid_values(0, 0, p->activation));
    REQUIRE(claim(context, DSP && averages ? 4 * in->c : 0, in, input, out, output));
    for (int32_t at = 0; at < volume(out); at++) {
        const int32_t c = at % out->c, x = at / out->c % out->w, y = at / out->c / out->w % out->h;
        const int32_t image = at / out->c / out->w / out->h;
        int32_t sum = 0, count = 0, greatest = INT8_MIN;
        for (int32_t tap = 0; tap < filter->h * filter->w; tap++) {
            const int32_t row = y * p->stride.h - p->padding.h + tap / filter->w;
            const int32_t column = x * p->stride.w - p->padding.w + tap % filter->w;
            if (!within(row, 0, in->h - 1) || !within(column, 0, in->w - 1)) continue;
            const int32_t value = input[((image * in->h + row) * in->w + column) * in->c + c];
            greatest = value > greatest ? value : greatest;
            sum += value;
            count++;
        }
        REQUIRE(count);
        output[at] = clamp(averages ? (sum + (sum > 0 ? count : -count) / 2) / count : greatest, p->activation);
    }
    return ARM_CMSIS_NN_SUCCESS;
}

arm_cmsis_nn_status arm_avgpool_s8(POOL_ARGUMENTS)
{
    REQUIRE(!pool(context, p, in, input, filter, out, output, 1));
    return OUTCOME;
}

arm_cmsis_nn_status arm_max_pool_s8(POOL_ARGUMENTS)
{
    REQUIRE(!pool(context, p, in, input, filter, out, output, 0));
    return OUTCOME;
}
