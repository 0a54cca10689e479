"""With `keep_inputs`, DMA may write an input while other tensors are in the data cache."""

from support.models import Builder
from support.toolchain import STRICT, call, generate

CACHE_LINE = 32
PRINT_OFFSETS = r"""
#include <stdio.h>
#include <tinyengine.h>
uint8_t te_net_arena[TE_NET_ARENA_BYTES];
#define SHOW(pointer) printf("%d\n", (int)((const uint8_t *)pointer - te_net_arena))
int main(void) { SHOW(te_net_input0()); SHOW(te_net_input1()); SHOW(te_net_output0()); SHOW(te_net_output1()); }
"""


def test_inputs_share_no_cache_line(tmp_path):
    b = Builder()
    inputs = [b.input((1, 3, 3, 5)), b.input((1, 5))]
    outputs = [b.add(*inputs), b.dense(inputs[1], 3)]
    generate(tmp_path, {"net": b.build(*outputs)}, "cortex-m7", ["keep_inputs=true"])
    (tmp_path / "main.c").write_text(PRINT_OFFSETS)
    call("gcc", *STRICT, "-Iout", "main.c", "-o", "main", cwd=tmp_path)
    offsets = map(int, call(tmp_path / "main").split())
    lines = [
        {byte // CACHE_LINE for byte in range(offset, offset + tensor.samples[0].size)}
        for offset, tensor in zip(offsets, inputs + outputs, strict=True)
    ]
    assert not lines[0] & lines[1]
    assert not (lines[0] | lines[1]) & (lines[2] | lines[3])
