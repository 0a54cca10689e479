"""Trains the example's network, and writes models/digits.tflite and src/samples.h.

pip install tensorflow-cpu scikit-learn
python train.py
"""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

HERE = Path(__file__).resolve().parent
SIDE = 8
FULL_INK = 16
SEED = 0


def network() -> keras.Model:
    layers = keras.layers
    return keras.Sequential(
        [
            keras.Input((SIDE, SIDE, 1), name="image"),
            layers.Conv2D(16, 3, padding="same", activation="relu"),
            layers.DepthwiseConv2D(3, padding="same", activation="relu"),
            layers.Conv2D(24, 1, activation="relu"),
            layers.MaxPooling2D(2),
            layers.Flatten(),
            layers.Dropout(0.3),
            layers.Dense(10, activation="softmax"),
        ]
    )


def normalise(images: np.ndarray) -> np.ndarray:
    return (images / FULL_INK).astype(np.float32)[..., None]


def convert_to_int8(trained: keras.Model, calibration: np.ndarray) -> bytes:
    # A fixed batch keeps shape arithmetic out of the graph.
    image = keras.Input((SIDE, SIDE, 1), batch_size=1, name="image")
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(image, trained(image)))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample[None]] for sample in calibration)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def predict(model: bytes, inputs: np.ndarray) -> np.ndarray:
    interpreter = tf.lite.Interpreter(model_content=model)
    interpreter.allocate_tensors()
    (image,), (scores,) = interpreter.get_input_details(), interpreter.get_output_details()
    scale, zero_point = image["quantization"]
    digits = []
    for sample in np.clip(np.round(inputs / scale) + zero_point, -128, 127).astype(np.int8):
        interpreter.set_tensor(image["index"], sample[None])
        interpreter.invoke()
        digits.append(interpreter.get_tensor(scores["index"]).argmax())
    return np.array(digits)


def samples_header(images: np.ndarray, labels: np.ndarray) -> str:
    lines = [
        "/* Written by train.py: the first held-out image of each digit. README.md credits the data. */",
        "#pragma once",
        "",
        "#include <stdint.h>",
        "",
        f"#define SAMPLE_FULL_INK {FULL_INK}",
        "",
        "static const struct sample {",
        "    uint8_t digit;",
        f"    uint8_t pixels[{SIDE} * {SIDE}];",
        "} samples[] = {",
    ]
    for digit in range(10):
        rows = [", ".join(f"{int(pixel):2}" for pixel in row) for row in images[labels == digit][0]]
        lines.append(f"    {{{digit}, {{" + ",\n         ".join(rows) + "}},")
    return "\n".join([*lines, "};", ""])


def main() -> None:
    keras.utils.set_random_seed(SEED)
    tf.config.experimental.enable_op_determinism()
    digits = load_digits()
    images, held_out, labels, held_out_labels = train_test_split(
        digits.images, digits.target, test_size=0.2, stratify=digits.target, random_state=SEED
    )

    trained = network()
    trained.compile(keras.optimizers.Adam(3e-3), "sparse_categorical_crossentropy")
    trained.fit(normalise(images), labels, epochs=30, verbose=0)
    model = convert_to_int8(trained, normalise(images))

    (HERE / "models" / "digits.tflite").write_bytes(model)
    (HERE / "src" / "samples.h").write_text(samples_header(held_out, held_out_labels))
    correct = (predict(model, normalise(held_out)) == held_out_labels).sum()
    print(f"int8 model: {len(model)} bytes, {correct} of {len(held_out)} held-out images correct")


if __name__ == "__main__":
    main()
