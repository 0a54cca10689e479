"""F(2x2, 3x3) in int16, equal to the direct convolution."""
