"""Graphs in which tensors are shared, unused, or both an input and an output."""

import pytest

from support.firmware import assert_exact
from support.models import Builder

IMAGE = (1, 7, 6, 8)
BORDER = [(0, 0), (1, 1), (1, 1), (0, 0)]


def input_is_also_an_output(b, x):
    return b.depthwise(x), x


def output_is_read_later(b, x):
    y = b.conv(x, 8)
    return y, b.depthwise(y)


def output_is_listed_twice(b, x):
    y = b.depthwise(x)
    return y, y


def outputs_are_listed_backwards(b, x):
    y = b.conv(x, 4)
    return b.conv(y, 12), y


def input_is_unused(b, x):
    return (b.depthwise(b.input(IMAGE)),)


def result_is_unused(b, x):
    b.conv(x, 16)
    return (b.depthwise(x),)


def only_a_reshape(b, x):
    return (b.reshape(x, (1, -1)),)


def reshaped_tensor_is_read_later(b, x):
    view = b.reshape(x, (1, 6, 7, 8))
    return b.depthwise(view), b.depthwise(x)


def reshaped_output_outlives_its_source(b, x):
    y = b.conv(x, 8)
    return b.reshape(y, (1, -1)), b.depthwise(y)


def both_operands_are_one_tensor(b, x):
    y = b.add(x, x)
    return (b.mul(y, y),)


def padding_has_two_readers(b, x):
    padded = b.pad(x, BORDER)
    return b.depthwise(padded, padding="VALID"), b.max_pool(padded), b.average_pool(padded, 3, padding="SAME")


def padding_is_an_output(b, x):
    padded = b.pad(x, BORDER)
    return padded, b.conv(padded, 8, kernel=3, padding="VALID")


def padding_is_wider_than_the_window(b, x):
    return (b.conv(b.depthwise(b.pad(b.pad(x, BORDER), [(0, 0), (3, 0), (0, 4), (0, 0)])), 8),)


def padding_before_a_pointwise_layer(b, x):
    return (b.conv(b.pad(x, BORDER), 8),)


def batch_of_three(b, x):
    y = b.max_pool(b.depthwise(b.conv(b.input((3, 6, 5, 4)), 8, kernel=3)))
    return b.dense(y, 5), b.conv(x, 4)


GRAPHS = (
    input_is_also_an_output,
    output_is_read_later,
    output_is_listed_twice,
    outputs_are_listed_backwards,
    input_is_unused,
    result_is_unused,
    only_a_reshape,
    reshaped_tensor_is_read_later,
    reshaped_output_outlives_its_source,
    both_operands_are_one_tensor,
    padding_has_two_readers,
    padding_is_an_output,
    padding_is_wider_than_the_window,
    padding_before_a_pointwise_layer,
    batch_of_three,
)


def build(graph):
    b = Builder()
    return b.build(*graph(b, b.input(IMAGE)))


@pytest.mark.parametrize("option", ["backend=native", "backend=reference", "keep_inputs=true"])
@pytest.mark.parametrize("cpu", ["host", "cortex-m4"])
def test_exact(cpu, option):
    assert_exact({graph.__name__: build(graph) for graph in GRAPHS}, cpu, [option])
