/* Written by train.py: the first held-out scenes. */
#pragma once

#include "camera.h"

static const struct scene scenes[] = {
    {25, 3, {{DISC, 29, 32, 15, 196}, {DISC, 27, 9, 13, 164}, {DISC, 6, 28, 17, 162}}},
    {57, 1, {{SQUARE, 7, 20, 23, 225}}},
    {76, 3, {{SQUARE, 22, 0, 11, 234}, {DISC, 4, 24, 19, 144}, {DISC, 32, 33, 13, 199}}},
    {42, 3, {{DISC, 30, 31, 15, 157}, {DISC, 21, 6, 18, 198}, {SQUARE, 5, 28, 20, 162}}},
    {57, 2, {{SQUARE, 32, 7, 12, 143}, {DISC, 16, 19, 20, 218}}},
    {21, 2, {{SQUARE, 27, 15, 10, 236}, {SQUARE, 23, 27, 12, 170}}},
    {27, 2, {{DISC, 20, 21, 14, 202}, {SQUARE, 36, 28, 12, 146}}},
    {82, 2, {{DISC, 20, 26, 20, 157}, {SQUARE, 8, 4, 21, 181}}},
};
