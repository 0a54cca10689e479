"""Runs detectors in the harness of support.firmware, and returns their boxes."""

import numpy as np

from support import image
from support.firmware import MAX_STACK, OUTCOME, arenas_in
from support.toolchain import generate

ROOM = 128
BOX = np.dtype([("floats", "<f4", 5), ("class_id", "<i4")])
ANSWER = np.dtype([("count", "<i4"), ("boxes", BOX, ROOM)])


def detect(folder, models, cpu, options, records, queries):
    """`models` and `records` are by name. Each of the `queries`, a (max, threshold), follows the same inference.

    Returns the boxes by name, record and query, and report.json.
    """
    report = generate(folder, models, cpu, options)
    by_rows = {model["name"]: "last_push_cycles" in model for model in report["models"]}
    code = f"static struct {{ int32_t count; tinyengine_box boxes[{ROOM}]; }} answers[{len(queries)}];\n"
    code += "static const void *answer(int i) { (void)i; return answers; }\n#define LONGEST_ROW 4096\n"
    code += "".join(_wrapper(name, by_rows[name], queries) for name in models)
    cases = "".join(_case(name, by_rows[name], records[name]) for name in models)
    (folder / "cases.h").write_text(f"{code}static const test_case cases[] = {{\n{cases}}};\n")
    arrays = [array for name in models for record in records[name] for array in record]
    (folder / "inputs.bin").write_bytes(b"".join(array.tobytes() for array in arrays))
    image.build(folder, cpu, arenas_in(report))
    assert image.run(folder, cpu) is None
    with (folder / "outputs.bin").open("rb") as produced:
        return {name: [_answers(produced, queries) for _ in records[name]] for name in models}, report


def _wrapper(name, by_rows, queries):
    calls = "".join(
        f"    answers[{i}].count = te_{name}_detect(answers[{i}].boxes, {most}, {float(threshold)!r}f);\n"
        for i, (most, threshold) in enumerate(queries)
    )
    parameter, run = ("const void *row", "push_row(row)") if by_rows else ("void", "invoke()")
    unfinished = f" || te_{name}_rows_left()" * by_rows
    return (
        f"static int run_{name}({parameter})\n{{\n    const int status = te_{name}_{run};\n"
        f"    if (status{unfinished}) return status;\n{calls}    return 0;\n}}\n"
    )


def _case(name, by_rows, records):
    if by_rows:
        entry = f"NULL, NULL, run_{name}, te_{name}_rows_left, TE_{name.upper()}_INPUT_ROWS"
    else:
        entry = f"run_{name}, te_{name}_input, NULL, NULL, 0"
    sizes = "".join(f"{array.nbytes}, " for array in records[0])
    return (
        f"    {{{entry}, te_{name}_reset, answer, te_{name}_arena, sizeof te_{name}_arena, {len(records)}, -1, 0,\n"
        f"     (const uint32_t[]){{{sizes}0}}, (const uint32_t[]){{sizeof answers, 0}}}},\n"
    )


def _answers(produced, queries):
    status, stack_bytes, stray_bytes = OUTCOME.unpack(produced.read(OUTCOME.size))
    assert (status, stray_bytes) == (0, 0)
    assert stack_bytes <= MAX_STACK
    found = []
    answers = np.frombuffer(produced.read(ANSWER.itemsize * len(queries)), ANSWER)
    for (count, boxes), (most, _) in zip(answers, queries, strict=True):
        assert 0 <= count <= max(most, 0)
        assert not boxes["floats"][max(most, 0) :].any(), "it wrote past `max`"
        found.append(np.column_stack([boxes["floats"][:count], boxes["class_id"][:count]]))
    return found
