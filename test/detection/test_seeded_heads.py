"""Decoding of made-up heads, which models pass from their inputs, and of heads that small networks compute."""

import numpy as np
import pytest

from detection.running import ROOM, detect
from support import oracle
from support.boxes import assert_same_boxes, fomo_boxes, real_values, yolo_boxes
from support.models import Builder
from support.toolchain import generate

IMAGE = (24, 40)
ANCHORS = ([9, 14, 20, 11.5], [[4, 5], [8, 6], [3, 9]])
SHAPES = ((1, 3, 5, 2 * 8), (1, 6, 8, 3 * 8))  # 3 classes; the second has cells that are not square
QUANTIZATION = (0.0625, 0), (0.05, 20)
HEAT_MAP = (1, 8, 10, 4), 1 / 256, -128
QUERIES = ((ROOM, 0.5), (ROOM, 0.25), (3, 0.25), (0, 0.25), (-1, 0.25), (ROOM, 0), (ROOM, 1.5), (ROOM, 0.5))
LIMITS = {"usual": (0.45, 64), "few": (0.1, 5), "loose": (1, 128)}


def passing_on(*heads):
    b = Builder()
    b.input((1, *IMAGE, 1))
    return b.build(*(b.input(shape, "int8", scale, zero_point) for shape, scale, zero_point in heads))


def yolo_scene(kind, random):
    heads = []
    for shape in SHAPES:
        fields = random.integers(-128, 128, shape).reshape(-1, 8)
        fields[:, 2:4] = random.integers(-30 if kind == "sparse" else 50, 58, (len(fields), 2))
        if kind == "empty":
            fields[:, 4] = -128
        elif kind == "sparse":
            fields[random.random(len(fields)) < 0.9, 4] = -100
        elif kind == "ties":
            fields[:, 4:] = random.choice([-128, -128, 0, 127], (len(fields), 4))
        heads.append(fields.reshape(shape).astype(np.int8))
    return heads


def fomo_scene(kind, random):
    shape = HEAT_MAP[0]
    levels = random.choice([0, 1, 90], shape) if kind == "ties" else random.integers(-128, 128, shape)
    share = {"empty": 0, "sparse": 0.1, "ties": 0.3, "crowd": 0.8}[kind]
    return [np.where(random.random(shape) < share, levels, -128).astype(np.int8)]


@pytest.fixture(scope="module", params=["host", "cortex-m0plus"])
def decoded(request, tmp_path_factory):
    """By model and kind of scene: the heads, and the boxes of each query."""
    kinds, random = ["empty", *["sparse", "crowd", "ties"] * 4], np.random.default_rng(7)
    yolo = passing_on(*((shape, *own) for shape, own in zip(SHAPES, QUANTIZATION, strict=True)))
    models = dict.fromkeys(LIMITS, yolo) | dict.fromkeys(("heat", "scarce"), passing_on(HEAT_MAP))
    heads = [{"output": i, "anchors": anchors} for i, anchors in enumerate(ANCHORS)]
    options = ["models.heat.detection.type=fomo", "models.scarce.detection={type: fomo, candidates: 2}"]
    for name, (iou, candidates) in LIMITS.items():
        options.append(f"models.{name}.detection={ {'heads': heads, 'iou': iou, 'candidates': candidates} }")
    scenes = {name: [(yolo_scene if name in LIMITS else fomo_scene)(kind, random) for kind in kinds] for name in models}
    records = {name: [[np.zeros(IMAGE, np.int8), *scene] for scene in scenes[name]] for name in models}
    found, _ = detect(tmp_path_factory.mktemp("seeded"), models, request.param, options, records, QUERIES)
    return {name: list(zip(kinds, scenes[name], found[name], strict=True)) for name in models}


@pytest.mark.parametrize("name", LIMITS)
def test_yolo_equals_numpy(decoded, name):
    for _, heads, answers in decoded[name]:
        real = [real_values(head, *own) for head, own in zip(heads, QUANTIZATION, strict=True)]
        for got, (most, threshold) in zip(answers, QUERIES, strict=True):
            assert_same_boxes(got, yolo_boxes(real, ANCHORS, IMAGE, threshold, *LIMITS[name])[: max(most, 0)])


@pytest.mark.parametrize(("name", "candidates"), [("heat", 64), ("scarce", 2)])
def test_fomo_equals_numpy(decoded, name, candidates):
    for _, heads, answers in decoded[name]:
        real = [real_values(heads[0], *HEAT_MAP[1:])]
        for got, (most, threshold) in zip(answers, QUERIES, strict=True):
            assert_same_boxes(got, fomo_boxes(real, IMAGE, threshold, candidates)[: max(most, 0)])


@pytest.mark.parametrize(("name", "classes"), [("usual", {0, 1, 2}), ("heat", {1, 2, 3})])
def test_the_scenes_are_what_they_claim(decoded, name, classes):
    boxes = {kind: answers[0] for kind, _, answers in decoded[name]}
    assert len(boxes["empty"]) == 0
    assert set(boxes["crowd"][:, 5]) == classes
    assert len(set(boxes["ties"][:, 4])) < len(boxes["ties"]) / 2


def test_a_crowd_overflows_the_candidates_and_is_thinned(decoded):
    counts = {name: {len(answers[0]) for kind, _, answers in decoded[name] if kind == "crowd"} for name in LIMITS}
    assert min(counts["loose"]) > 64  # nothing is suppressed there, so these are the candidates
    assert 0 < max(counts["usual"]) < 64


def test_heads_that_are_not_outputs_survive_whole(tmp_path):
    """The layer after the head could run in place, and ignores most of its channels."""
    b = Builder(seed=3)
    x = b.conv(b.input((1, *IMAGE, 3)), 8, kernel=3, stride=4, activation="RELU")
    head = b.conv(x, 14, name="head", scale=0.03, zero_point=0)
    rest = b.conv(b.conv(head, 8, weights=np.arange(14) < 3), 40)
    model, floats = b.build(rest), b.build(rest, b.dequantize(head, name="real"))
    unsigned = b.build(b.quantize(head, "uint8", scale=0.03, zero_point=128))
    records = oracle.records_for(model)
    real = [real_values(values, 0.03, 0) for (values,) in oracle.run(b.build(head), records)]
    cases = {
        "by_name": (model, "name: head", "optimize=ram"),
        "by_index": (model, f"tensor: {head.index}", "input=rows"),
        "plain": (model, "name: head", "backend=reference"),
        "in_float": (floats, "name: real", "arena=shared"),
        "in_int8": (floats, "output: 1", "io=int8"),
        "in_uint8": (unsigned, "output: 0", "arena=shared"),
    }
    options = [
        f"models.{name}.{setting}"
        for name, (_, which, option) in cases.items()
        for setting in (option, f"detection.heads=[{{{which}, anchors: [4, 6, 9, 7]}}]")
    ]
    models = {name: data for name, (data, _, _) in cases.items()}
    found, _ = detect(tmp_path, models, "host", options, dict.fromkeys(cases, records), [(ROOM, 0.4)])
    wanted = [yolo_boxes([values], [[4, 6, 9, 7]], IMAGE, 0.4) for values in real]
    assert max(map(len, wanted)) > 5
    for answers in found.values():
        for (got,), want in zip(answers, wanted, strict=True):
            assert_same_boxes(got, want)


def test_an_input_with_its_channels_first_gives_boxes_in_its_pixels(tmp_path):
    models, wanted, records = {}, {}, {}
    for name, channels in {"transposed": 3, "one_transposed": 1, "reshaped": 1}.items():
        b = Builder(seed=3)
        x = b.input((1, channels, *IMAGE))
        x = b.reshape(x, (1, *IMAGE, 1)) if name == "reshaped" else b.transpose(x, (0, 2, 3, 1))
        models[name] = b.build(b.conv(x, 6, kernel=3, stride=8, scale=0.03, zero_point=0))
        records[name] = oracle.records_for(models[name])[:1]
        ((head,),) = oracle.run(models[name], records[name])
        wanted[name] = yolo_boxes([real_values(head, 0.03, 0)], [[4, 6]], IMAGE, 0.1)
    found, _ = detect(
        tmp_path, models, "host", ["detection.heads=[{output: 0, anchors: [4, 6]}]"], records, [(ROOM, 0.1)]
    )
    for name, ((got,),) in found.items():
        assert len(got)
        assert_same_boxes(got, wanted[name])


def test_an_int8_winograd_layer_counts_as_the_first_convolution(tmp_path):
    b = Builder()
    x = b.input((1, 1, 8, 12))
    model = b.build(b.conv(b.conv(b.reshape(x, (1, 8, 12, 1)), 4, kernel=3), 6, stride=4))
    np.savez(tmp_path / "data.npz", x=b.random.integers(-128, 128, x.shape, np.int8))
    lossy = ["layers.1.kernel=winograd_int8", f"calibration={tmp_path / 'data.npz'}"]
    generate(tmp_path, {"m": model}, "host", ["detection.heads=[{output: 0, anchors: [4, 6]}]", *lossy])
    assert ".stride_x = 4.0f, .stride_y = 4.0f" in (tmp_path / "out" / "te_m.c").read_text()
