"""Decodes detectors' heads in NumPy, sharing nothing with the compiler.

A head is an array of real values, (rows, columns, channels) with or without a batch of 1. Boxes are an array with a row
of x0, y0, x1, y1, score and class for each, best first.
"""

import numpy as np

MCUNET_ANCHORS = ([116, 90, 156, 198, 373, 326], [30, 61, 62, 45, 59, 119], [10, 13, 16, 30, 33, 23])
YOLO_PERSON_ANCHORS = ([115, 73, 119, 199, 242, 238], [12, 18, 37, 49, 52, 132])


def real_values(values, scale, zero_point):
    return (values.astype(float) - zero_point) * float(np.float32(scale))


def yolo_boxes(heads, anchors, image, threshold, iou=0.45, candidates=64):
    """`anchors` has the widths and heights for each head, and `image` is (height, width)."""
    found = np.concatenate([_every_box(head, own, image) for head, own in zip(heads, anchors, strict=True)])
    remaining, kept = _best_first(found[found[:, 4] >= np.float32(threshold)])[:candidates], []
    while len(remaining):
        best, others = remaining[0], remaining[1:]
        kept.append(best)
        remaining = others[(others[:, 5] != best[5]) | (_iou(best, others) <= iou)]
    return np.reshape(kept, (-1, 6))


def fomo_boxes(heads, image, threshold, candidates=64):
    found = []
    for head in heads:
        head = head.reshape(head.shape[-3:]).astype(np.float32)
        cell = np.divide(image, head.shape[:2])
        for channel in range(1, head.shape[2]):
            labels = _components(head[..., channel] > np.float32(threshold))
            for label in np.unique(labels[np.isfinite(labels)]):
                cells = np.argwhere(labels == label)
                (y0, x0), (y1, x1) = cells.min(0) * cell, (cells.max(0) + 1) * cell
                found.append([x0, y0, x1, y1, head[labels == label, channel].max(), channel])
    return _best_first(np.reshape(found, (-1, 6)))[:candidates]


def assert_same_boxes(got, want):
    """In the same order and of the same classes, to 0.01 pixel."""
    got, want = np.reshape(got, (-1, 6)), np.reshape(want, (-1, 6))
    assert got[:, 5].tolist() == want[:, 5].tolist()
    np.testing.assert_allclose(got[:, :4], want[:, :4], rtol=0, atol=0.01)
    np.testing.assert_allclose(got[:, 4], want[:, 4], rtol=0, atol=1e-5)


def _every_box(head, anchors, image):
    """In the order of row, column, anchor and class."""
    anchors, (rows, columns) = np.reshape(anchors, (-1, 2)), head.shape[-3:-1]
    fields = head.astype(float).reshape(rows, columns, len(anchors), -1)
    sigmoid = 1 / (1 + np.exp(-fields))
    cells = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), -1)[:, :, None]
    centres = (sigmoid[..., :2] + cells) * [image[1] / columns, image[0] / rows]
    sizes = np.exp(fields[..., 2:4]) * anchors
    corners = np.concatenate([centres - sizes / 2, centres + sizes / 2], -1)
    scores = np.float32(sigmoid[..., 4:5]) * np.float32(sigmoid[..., 5:])  # the precision decides what is a tie
    classes = np.indices(scores.shape)[-1]
    return np.column_stack([corners.reshape(-1, 4).repeat(scores.shape[-1], 0), scores.ravel(), classes.ravel()])


def _best_first(boxes):
    return boxes[np.argsort(-boxes[:, 4], kind="stable")]


def _iou(box, others):
    """As MIT TinyEngine computes it."""
    low, high = np.maximum(box[:2], others[:, :2]).clip(0), np.minimum(box[2:4], others[:, 2:4]).clip(0)
    common = (high - low + 0.001).clip(0).prod(1)
    return common / ((box[2:4] - box[:2]).prod() + (others[:, 2:4] - others[:, :2]).prod(1) - common)


def _components(mask):
    """For each cell of the mask, the number of the first cell that it is joined to by sides or corners."""
    labels = np.where(mask, np.arange(mask.size).reshape(mask.shape), np.inf)
    while True:
        around = np.lib.stride_tricks.sliding_window_view(np.pad(labels, 1, constant_values=np.inf), (3, 3))
        spread = np.where(mask, around.min((2, 3)), np.inf)
        if np.array_equal(spread, labels):
            return labels
        labels = spread
