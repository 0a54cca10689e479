"""Seeded int8 networks of many layers. Each function returns a file's bytes, the same for the same arguments."""

from support.models import Builder

CHANNELS = (1, 2, 3, 4, 5, 7, 8, 8, 12, 13, 16, 16, 24)
ACTIVATIONS = ("NONE", "NONE", "RELU", "RELU6")
LARGEST_SIDE = 20


def classifier(seed=0, float_edges=False):
    """A small image classifier with each kind of layer that has a tuned kernel."""
    b = Builder(seed)
    x = b.input((1, 12, 10, 3), "float32" if float_edges else "int8", name="image")
    x = b.conv(b.quantize(x) if float_edges else x, 8, kernel=3, stride=2, activation="RELU")
    x = b.add(x, b.conv(b.depthwise(x, activation="RELU6"), 8))
    x = b.dense(b.max_pool(x), 10, name="logits")
    return b.build(b.dequantize(x) if float_edges else x)


def every_operator(seed=0):
    """Uses every int8 operator, and shapes that take different kernels."""
    b = Builder(seed)
    x = b.conv(b.input((1, 12, 12, 3)), 8, kernel=3, activation="RELU")
    x = b.depthwise(b.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)]), stride=2, padding="VALID", activation="RELU6")
    x = b.add(x, b.conv(b.depthwise(b.conv(x, 16), kernel=5), 8))
    x = b.mul(x, b.mean(x, keep_dims=True))
    x = b.depthwise(b.conv(x, 5, kernel=(2, 3), dilation=2), multiplier=2)
    x = b.pad(b.transpose(b.resize(x, (9, 8)), (0, 2, 1, 3)), [(0, 0), (0, 0), (0, 0), (1, 1)])
    features = b.quantize(b.average_pool(b.max_pool(x)))
    return b.build(features, b.softmax(b.dense(b.reshape(features, (1, -1)), 10)))


def random_graph(seed, steps=10):
    """A graph with branches, residuals, padding and pools, and often with several inputs and outputs."""
    graph = _RandomGraph(seed)
    for _ in range(steps):
        graph.grow()
    return graph.finish()


class _RandomGraph:
    def __init__(self, seed):
        self.b = Builder(seed)
        self.random = self.b.random
        shape = (1, *self.random.integers(5, 15, 2), self.pick(CHANNELS))
        self.images = [self.b.input(shape) for _ in range(self.pick((1, 1, 2, 3)))]

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def grow(self):
        """Mostly lengthens the newest branch, so that chains are long and some tensors are read much later."""
        x = self.images[-1] if self.random.random() < 0.75 else self.pick(self.images)
        common = (self.conv, self.pointwise, self.depthwise, self.join)
        rare = (self.residual, self.padded, self.pool, self.gate, self.move)
        self.images.append(self.pick(2 * common + rare)(x))

    def finish(self):
        read = {index for op in self.b.graph.operators for index in op.inputs}
        ends = [self.head(x) for x in self.images if x.index not in read]
        inner = [x for x in self.images if x.index in read and x.index not in self.b.graph.inputs]
        return self.b.build(*ends, *(x for x in inner if self.random.random() < 0.1))

    def head(self, x):
        if x.index not in self.b.graph.inputs and self.random.random() < 0.6:
            return x
        x = self.b.mean(x) if self.random.random() < 0.5 else self.b.reshape(x, (1, -1))
        x = self.b.dense(x, self.pick(CHANNELS[3:]), per_channel=self.pick((False, True)))
        return self.b.softmax(x) if self.random.random() < 0.3 else x

    def window(self, x, dilations=(1, 1, 1, 2)):
        kernel, dilation = self.pick(((3, 3), (3, 3), (3, 3), (5, 5), (2, 2), (1, 3), (4, 1))), self.pick(dilations)
        fits = all((taps - 1) * dilation < side for taps, side in zip(kernel, x.shape[1:3], strict=True))
        return {
            "kernel": kernel,
            "stride": self.pick((1, 1, 2, 2, (1, 2), (3, 1))) if min(x.shape[1:3]) > 4 else 1,
            "padding": self.pick(("SAME", "SAME", "VALID")) if fits else "SAME",
            "activation": self.pick(ACTIVATIONS),
        } | ({"dilation": dilation} if dilation > 1 else {})

    def conv(self, x):
        return self.b.conv(x, self.pick(CHANNELS), **self.window(x))

    def pointwise(self, x):
        return self.b.conv(x, self.pick(CHANNELS), activation=self.pick(ACTIVATIONS))

    def depthwise(self, x):
        return self.b.depthwise(x, multiplier=self.pick((1, 1, 2, 3)) if x.shape[3] <= 8 else 1, **self.window(x))

    def pool(self, x):
        return self.pick((self.b.max_pool, self.b.average_pool))(x, **self.window(x, dilations=(1,)))

    def residual(self, x):
        wide = self.b.conv(x, self.pick(CHANNELS), activation="RELU6")
        return self.b.add(x, self.b.conv(self.b.depthwise(wide, activation="RELU6"), x.shape[3]))

    def join(self, x):
        others = [other for other in self.images if other.shape == x.shape and other is not x]
        operands = [x, self.pick(others) if others else self.b.depthwise(x)]
        self.random.shuffle(operands)
        return self.pick((self.b.add, self.b.add, self.b.mul))(*operands, activation=self.pick(ACTIVATIONS))

    def gate(self, x):
        return self.b.mul(x, self.b.conv(self.b.mean(x, keep_dims=True), x.shape[3]))

    def padded(self, x):
        x = self.b.pad(x, [(0, 0), *self.random.integers(0, 3, (2, 2)).tolist(), (0, self.pick((0, 0, 0, 3)))])
        self.images.append(x)  # so that it sometimes has a second reader
        return self.pick((self.conv, self.depthwise, self.pool))(x)

    def move(self, x):
        _, height, width, channels = x.shape
        moves = (
            lambda: self.b.transpose(x, (0, 2, 1, 3)),
            lambda: self.b.reshape(x, (1, width, height, channels)),
            lambda: self.b.resize(x, (min(2 * height, LARGEST_SIDE), min(2 * width, LARGEST_SIDE))),
            lambda: self.b.quantize(x),
        )
        return self.pick(moves)()
