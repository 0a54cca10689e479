"""Published detectors on their sample pictures, on the emulated Cortex-M4."""

import numpy as np
import pytest

from detection.running import ROOM, detect
from support.boxes import MCUNET_ANCHORS, YOLO_PERSON_ANCHORS, assert_same_boxes, fomo_boxes, real_values, yolo_boxes
from support.flatbuffer import unpack
from support.shared import FOLDER, model_path

THRESHOLDS = (0.5, 0.02, 0.3)


def run(folder, name, options, key="x", prepare=np.asarray):
    """The boxes by picture and threshold, the samples, and the real values of each output by picture."""
    data = model_path(name).read_bytes()
    samples = np.load(FOLDER / "samples" / f"{name}.npz")
    records = {name: [[picture] for picture in prepare(samples[key])]}
    found, _ = detect(folder, {name: data}, "cortex-m4", options, records, [(ROOM, each) for each in THRESHOLDS])
    graph = unpack(data).subgraphs[0]
    outputs = [samples[key] for key in sorted(samples) if key.startswith("y")]
    for position, index in enumerate(graph.outputs):
        if outputs[position].dtype == np.int8:
            quantization = graph.tensors[index].quantization
            outputs[position] = real_values(outputs[position], quantization.scale[0], quantization.zeroPoint[0])
    return dict(zip(samples["name"], zip(found[name], zip(*outputs, strict=True), strict=True), strict=True))


def check(pictures, decode):
    for answers, heads in pictures.values():
        for got, threshold in zip(answers, THRESHOLDS, strict=True):
            assert_same_boxes(got, decode(heads, threshold))
    return {name: len(answers[0]) for name, (answers, _) in pictures.items()}


@pytest.mark.parametrize("by_rows", [False, True])
def test_mcunet_detection_with_its_own_json(tmp_path, by_rows):
    options = [f"detection={FOLDER / 'mcunet_detection.json'}", *["io=int8", "input=rows"] * by_rows]
    feed = ("rgb", lambda rgb: (rgb.astype(int) - 128).astype(np.int8)) if by_rows else ()
    pictures = run(tmp_path, "mcunet_detection", options, *feed)
    counts = check(pictures, lambda heads, threshold: yolo_boxes(heads, MCUNET_ANCHORS, (128, 160), threshold))
    assert counts["astronaut"] > 0
    assert counts["group"] > 1


def test_yolo_person(tmp_path):
    heads = [{"output": i, "anchors": anchors} for i, anchors in enumerate(YOLO_PERSON_ANCHORS)]
    pictures = run(tmp_path, "yolo_person", [f"detection.heads={heads}"])
    counts = check(pictures, lambda heads, threshold: yolo_boxes(heads, YOLO_PERSON_ANCHORS, (96, 96), threshold))
    assert counts["group"] > 0


def test_fomo_face(tmp_path):
    pictures = run(tmp_path, "fomo_face", ["detection.type=fomo"])
    counts = check(pictures, lambda heads, threshold: fomo_boxes(heads, (96, 96), threshold))
    assert {name: count for name, count in counts.items() if count} == {"astronaut": 1, "group": 2}
