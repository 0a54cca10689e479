#include "tinyengine_binary_float.h"

#define DEFINE_FLOAT(name, result) TINYENGINE_DEFINE_BINARY(name, tinyengine_float_layer, float, float, result)
#define ACTIVATED(value) ((value) < layer.low ? layer.low : (value) > layer.high ? layer.high : (value))

DEFINE_FLOAT(add_float32, ACTIVATED(x + y))
DEFINE_FLOAT(sub_float32, ACTIVATED(x - y))
DEFINE_FLOAT(mul_float32, ACTIVATED(x * y))
DEFINE_FLOAT(div_float32, ACTIVATED(x / y))
DEFINE_FLOAT(squared_difference_float32, (x - y) * (x - y))
DEFINE_FLOAT(prelu_float32, x >= 0.0f ? x : x * y)
DEFINE_FLOAT(maximum_float32, x > y ? x : y)
DEFINE_FLOAT(minimum_float32, x < y ? x : y)
