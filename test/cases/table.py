"""Turns a table of cases into models."""

import zlib

from support.models import Builder


def builder(label):
    """Seeded by the label, so that adding a case changes no other."""
    return Builder(zlib.crc32(label.encode()))


def one_layer(layer, table):
    """{label: model} for {label: (input shape, keywords of the builder's method `layer`)}.

    The keyword `source` holds those of the input, such as its zero point.
    """
    models = {}
    for label, (shape, keywords) in table.items():
        b, keywords = builder(f"{layer} {label}"), dict(keywords)
        x = b.input(shape, **keywords.pop("source", {}))
        y = getattr(b, layer)(x, **keywords)
        if layer == "depthwise":  # TFLite Micro crashes on a bias marked absent, but not on one left out
            b.graph.operators[0].inputs = [index for index in b.graph.operators[0].inputs if index >= 0]
        models[f"{layer} {label}"] = b.build(y)
    return models
