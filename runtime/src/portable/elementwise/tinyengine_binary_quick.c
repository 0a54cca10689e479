#include "tinyengine_binary_quick.h"

#ifdef __GNUC__
#define ALWAYS_INLINE static inline __attribute__((always_inline)) /* at -Os a call would cost more than the work */
#else
#define ALWAYS_INLINE static inline
#endif

/* One comparison finds values beyond either end. */
ALWAYS_INLINE int32_t limited(int32_t value, int32_t span)
{
    return (uint32_t)value > (uint32_t)span ? span & ~(value >> 31) : value;
}

ALWAYS_INLINE int32_t scaled(int32_t value, const tinyengine_quick_scale *scale)
{
    const int64_t product = (int64_t)(int32_t)((uint32_t)value << scale->left) * scale->multiplier;
    const int32_t rounded = (int32_t)(product >> 32) + (int32_t)((uint32_t)product >> 31);
    return (scale->constant + 2 * rounded + (rounded >> 31)) >> scale->right;
}

#define X (x - layer.input_zero_points[0])
#define Y (y - layer.input_zero_points[1])
#define DEFINE_QUICK(name, layer_type, above_low) \
    TINYENGINE_DEFINE_BINARY(name, layer_type, int8_t, int8_t, limited(above_low, layer.span) + layer.low)

DEFINE_QUICK(plane, tinyengine_plane_layer, (layer.constant + x * layer.slopes[0] + y * layer.slopes[1]) >> layer.shift)
DEFINE_QUICK(quick_mul, tinyengine_quick_product_layer, scaled(X * Y, &layer.product))
DEFINE_QUICK(quick_prelu, tinyengine_quick_product_layer, X < 0 ? scaled(X * Y, &layer.product) : scaled(X, &layer.above))
