"""Applications written for MIT TinyEngine, under `compat: tinyengine`."""

import numpy as np
import pytest

from detection import running
from support import oracle
from support.boxes import MCUNET_ANCHORS, assert_same_boxes, real_values, yolo_boxes
from support.edits import with_int8_edges
from support.models import Builder
from support.networks import classifier
from support.program import c_values, run_main
from support.shared import FOLDER, model_path
from support.toolchain import generate

COMPAT = "compat=tinyengine"


@pytest.fixture(autouse=True)
def decode_through_gennn(monkeypatch):
    def wrapper(name, by_rows, queries):
        ((_, threshold),) = queries
        return f"""#include "genNN.h"
static int run_{name}(void)
{{
    int counts[TE_{name.upper()}_DETECT_CLASSES];
    det_box *boxes[TE_{name.upper()}_DETECT_CLASSES];
    invoke(NULL);
    det_post_procesing(counts, boxes, {threshold}f);
    answers[0].count = 0;
    for (int c = 0; c < TE_{name.upper()}_DETECT_CLASSES; c++)
        for (const det_box *b = boxes[c]; b < boxes[c] + counts[c]; b++)
            answers[0].boxes[answers[0].count++] = (tinyengine_box){{b->x0, b->y0, b->x1, b->y1, b->score, c}};
    return 0;
}}
"""

    monkeypatch.setattr(running, "_wrapper", wrapper)


def boxes_of(folder, model, options, pictures, threshold):
    records = {"net": [[picture] for picture in pictures]}
    found, _ = running.detect(folder, {"net": model}, "cortex-m4", options, records, [(running.ROOM, threshold)])
    return [answers[0] for answers in found["net"]]


def test_mcunet_detection(tmp_path):
    model, samples = model_path("mcunet_detection").read_bytes(), np.load(FOLDER / "samples" / "mcunet_detection.npz")
    options = [COMPAT, f"detection={FOLDER / 'mcunet_detection.json'}"]
    found = boxes_of(tmp_path, model, options, (samples["rgb"].astype(int) - 128).astype(np.int8), 0.3)
    for got, *heads in zip(found, samples["y0"], samples["y1"], samples["y2"], strict=True):
        assert_same_boxes(got, yolo_boxes(heads, MCUNET_ANCHORS, (128, 160), 0.3))
    assert sum(map(len, found)) > 2


def test_boxes_come_class_by_class(tmp_path):
    b = Builder(5)
    head = b.conv(b.input((1, 12, 12, 3)), 5 + 6, kernel=3, stride=3)
    model = b.build(head)
    records = oracle.records_for(model)[:2]
    options = [COMPAT, "detection.heads=[{output: 0, anchors: [3, 4]}]"]
    found = boxes_of(tmp_path, model, options, [record[0] for record in records], 0.3)
    for got, (values,) in zip(found, oracle.run(model, records, "tflite-micro"), strict=True):
        want = yolo_boxes([real_values(values, head.scale, head.zero_point)], [[3, 4]], (12, 12), 0.3)
        assert_same_boxes(got, want[np.argsort(want[:, 5], kind="stable")])
    assert len(set(found[0][:, 5])) > 4


RUNS = {
    "invoke": "memcpy(getInput(), image, sizeof image); invoke(NULL);",
    "invoke_inf": "memcpy(getInput(), image, sizeof image); invoke_inf();",
    "in place": "memcpy(getInput(), image, sizeof image); end2endinference(getInput());",
    "own image": "end2endinference(image);",
}


@pytest.mark.parametrize(("options", "ways", "cplusplus"), [([], RUNS, True), (["input=rows"], ["own image"], False)])
def test_a_classifier_with_float_edges_runs_in_int8(tmp_path, options, ways, cplusplus):
    model = classifier(float_edges=True)
    (image,), *_ = oracle.records_for(with_int8_edges(model))
    ((want,),) = oracle.run(with_int8_edges(model), [[image]], "tflite-micro")
    report = generate(tmp_path, {"net": model}, "host", [COMPAT, *options])
    with (tmp_path / "out" / "tinyengine_models.h").open("a") as included_by_main:
        included_by_main.writelines(
            f'#include "{name}.h"\n' for name in ("genNN", "genModel", "detectionUtility", "tinyengine_function")
        )
    show = 'for (int i = 0; i < 10; i++) printf("%d ", getOutput()[i]);\nputs("");'
    body = f"q7_t image[] = {c_values(image)};\n" + "".join(f"{RUNS[way]}\n{show}\n" for way in ways)
    *outputs, sizes = run_main(tmp_path, body + 'printf("%d %d", PEAK_MEM, MODEL_SIZE);', cplusplus)
    assert [list(map(int, line.split())) for line in outputs] == [want.ravel().tolist()] * len(ways)
    assert sizes == f"{report['arena_bytes']} {report['flash_bytes']}"


@pytest.mark.parametrize(
    ("stems", "options", "cause"), [("ab", [], "room for one model"), ("a", ["io=model"], "drop io")]
)
def test_conflicts(tmp_path, stems, options, cause):
    with pytest.raises(pytest.fail.Exception, match=cause):
        generate(tmp_path, dict.fromkeys(stems, classifier()), "host", [COMPAT, *options])
