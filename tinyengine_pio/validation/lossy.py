"""The layers that an option has freed from being exact."""

from tinyengine_pio.emitter.compiled import CompiledModel


def lossy_layers(compiled: CompiledModel) -> dict[int, str]:
    """The option at work, by operator index."""
    layers = {}
    for layer in compiled.plan.layers:
        op = layer.choice.op
        if op.attrs.get("float_requantize"):
            layers[op.index] = "requantize=float"
        if "units" in op.attrs:  # an int8 Winograd layer's parts
            layers[op.index] = "winograd=int8"
    return layers
