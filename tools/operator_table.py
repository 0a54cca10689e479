"""Prints docs/operators.md from the kernels' own statements: `python tools/operator_table.py > docs/operators.md`."""

from tinyengine_pio.kernels import cmsis_nn, portable, registry, tuned
from tinyengine_pio.kernels.candidate import Kernel

INTRODUCTION = """\
# Operators

`tools/operator_table.py` writes this page from the kernels' own rules.
"""


def conditions(kernel: Kernel, skipped: frozenset[str] = frozenset()) -> list[str]:
    stated = dict.fromkeys(" ".join((rule.__doc__ or "").split()) for rule in kernel.rules)
    return [condition for condition in stated if condition not in skipped]


def page() -> str:
    usual = frozenset(
        condition
        for kernel in portable.KERNELS
        for condition in conditions(kernel)
        if sum(condition in conditions(other) for other in portable.KERNELS) > len(portable.KERNELS) / 2
    )
    lines = [INTRODUCTION, "## On every CPU\n"]
    lines += ["An operator compiles if it meets the conditions of one of its rows. Left out, as most rows have them:\n"]
    lines += [f"- {condition}" for condition in sorted(usual)]
    lines += ["\n| Operators | Kernel | Conditions |", "|---|---|---|"]
    for kernel in sorted(portable.KERNELS, key=lambda kernel: kernel.operators):
        lines.append(f"| {', '.join(kernel.operators)} | `{kernel.name}` | {' '.join(conditions(kernel, usual))} |")
    lines += [
        "\n## In assembly\n",
        "A layer that misses these further conditions runs in portable C, and the report says why.",
    ]
    lines += ["\n| Operators | Kernel | Cores | Conditions |", "|---|---|---|---|"]
    for kernel in (*tuned.KERNELS, *registry.SPECIAL):
        cores = ", ".join(isa.value for isa in kernel.isas) or "all"
        lines.append(f"| {', '.join(kernel.operators)} | `{kernel.name}` | {cores} | {' '.join(conditions(kernel))} |")
    lines += [
        "\n## On CMSIS-NN\n",
        "With [`backend: cmsis-nn`](cmsis-nn.md), any other layer runs on the kernels above, and the report says why.",
    ]
    lines += ["\n| Operators | Function | Further conditions |", "|---|---|---|"]
    for kernel in cmsis_nn.KERNELS:
        lines.append(f"| {', '.join(kernel.operators)} | `{kernel.name}` | {' '.join(conditions(kernel))} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(page())
