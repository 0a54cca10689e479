/* A stand-in for CMSIS-NN, written for these tests. A call that breaks the contract returns an error. */
#ifndef STAND_IN_FUNCTIONS_H
#define STAND_IN_FUNCTIONS_H

#include "arm_nn_types.h"

#define WEIGHTED_OPERANDS \
    const cmsis_nn_dims *in, const int8_t *input, const cmsis_nn_dims *filter, const int8_t *weights, \
    const cmsis_nn_dims *biases, const int32_t *bias, const cmsis_nn_dims *out, int8_t *output
#define POOL_ARGUMENTS \
    const cmsis_nn_context *context, const cmsis_nn_pool_params *p, const cmsis_nn_dims *in, const int8_t *input, \
    const cmsis_nn_dims *filter, const cmsis_nn_dims *out, int8_t *output
#define ELEMENTWISE_RESULT \
    int8_t *output, int32_t offset, int32_t multiplier, int32_t shift, int32_t low, int32_t high, int32_t count

arm_cmsis_nn_status arm_convolve_wrapper_s8(const cmsis_nn_context *context, const cmsis_nn_conv_params *p,
                                            const cmsis_nn_per_channel_quant_params *scales, WEIGHTED_OPERANDS);
arm_cmsis_nn_status arm_depthwise_conv_wrapper_s8(const cmsis_nn_context *context, const cmsis_nn_dw_conv_params *p,
                                                  const cmsis_nn_per_channel_quant_params *scales, WEIGHTED_OPERANDS);
arm_cmsis_nn_status arm_fully_connected_s8(const cmsis_nn_context *context, const cmsis_nn_fc_params *p,
                                           const cmsis_nn_per_tensor_quant_params *scale, WEIGHTED_OPERANDS);
arm_cmsis_nn_status arm_fully_connected_per_channel_s8(const cmsis_nn_context *context, const cmsis_nn_fc_params *p,
                                                       const cmsis_nn_per_channel_quant_params *scales,
                                                       WEIGHTED_OPERANDS);
arm_cmsis_nn_status arm_avgpool_s8(POOL_ARGUMENTS);
arm_cmsis_nn_status arm_max_pool_s8(POOL_ARGUMENTS);
arm_cmsis_nn_status arm_elementwise_add_s8(const int8_t *a, const int8_t *b, int32_t a_offset, int32_t a_multiplier,
                                           int32_t a_shift, int32_t b_offset, int32_t b_multiplier, int32_t b_shift,
                                           int32_t left_shift, ELEMENTWISE_RESULT);
arm_cmsis_nn_status arm_elementwise_mul_s8(const int8_t *a, const int8_t *b, int32_t a_offset, int32_t b_offset,
                                           ELEMENTWISE_RESULT);
void arm_softmax_s8(const int8_t *input, int32_t vectors, int32_t depth, int32_t multiplier, int32_t shift,
                    int32_t least_difference, int8_t *output);

#endif
