/* A stand-in for CMSIS-NN, written for these tests: the macro by which version 7 is known. */
#ifndef STAND_IN_VERSION_6
#define CONVERT_DW_CONV_WITH_ONE_INPUT_CH_AND_OUTPUT_CH_ABOVE_THRESHOLD 1
#endif
