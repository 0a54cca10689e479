/* Included by code that lacks the larger buffers and the kernel sums of CMSIS-NN's Helium kernels. */
#ifndef TINYENGINE_CMSIS_NN_NO_HELIUM_H
#define TINYENGINE_CMSIS_NN_NO_HELIUM_H

#include "tinyengine_cmsis_nn.h"

#ifdef ARM_MATH_MVEI
#error "tinyengine: the CMSIS-NN calls were planned for a core without Helium. Generate them for this CPU."
#endif

#endif
