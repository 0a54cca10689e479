/* Included by code whose CMSIS-NN buffers suit only the library's plain C kernels, which never check a size. */
#ifndef TINYENGINE_CMSIS_NN_NO_DSP_H
#define TINYENGINE_CMSIS_NN_NO_DSP_H

#include "tinyengine_cmsis_nn.h"

#if defined(ARM_MATH_DSP) || defined(ARM_MATH_MVEI)
#error "tinyengine: the CMSIS-NN calls were planned for a core without DSP instructions. Generate them for this CPU."
#endif

#endif
