/* What the heads of all detectors have in common. */
#ifndef TINYENGINE_GRID_H
#define TINYENGINE_GRID_H

#include "tinyengine_api.h"
#include "tinyengine_common.h"

typedef struct {
    const int8_t *values; /* by row, column and channel */
    int32_t rows, columns;
    float stride_x, stride_y; /* the size of a cell, in input pixels */
} tinyengine_grid;

#endif
