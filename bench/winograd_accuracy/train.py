"""Trains the classifier, and writes digits.tflite, calibration.npz and held_out.npz beside this file.

pip install tensorflow-cpu scikit-learn
python train.py

The images are from "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak (1998), in the UCI Machine
Learning Repository, as scikit-learn ships them.
"""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

HERE = Path(__file__).resolve().parent
SHAPE = (8, 8, 1)
FULL_INK = 16
CALIBRATION_IMAGES = 200
SEED = 0


def network() -> keras.Model:
    layers = keras.layers
    return keras.Sequential(
        [
            keras.Input(SHAPE),
            *(layers.Conv2D(16, 3, padding="same", activation="relu") for _ in range(3)),
            layers.MaxPooling2D(2),
            *(layers.Conv2D(24, 3, padding="same", activation="relu") for _ in range(2)),
            layers.Flatten(),
            layers.Dropout(0.3),
            layers.Dense(10),
        ]
    )


def convert_to_int8(trained: keras.Model, calibration: np.ndarray) -> bytes:
    image = keras.Input(SHAPE, batch_size=1, name="image")
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(image, trained(image)))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample[None]] for sample in calibration)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def main() -> None:
    keras.utils.set_random_seed(SEED)
    tf.config.experimental.enable_op_determinism()
    digits = load_digits()
    pixels = (digits.images / FULL_INK).astype(np.float32)[..., None]
    # Half are held out, so that one image is about a tenth of a point.
    images, held_out, labels, held_out_labels = train_test_split(
        pixels, digits.target, test_size=0.5, stratify=digits.target, random_state=SEED
    )
    trained = network()
    trained.compile(keras.optimizers.Adam(2e-3), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    trained.fit(images, labels, epochs=30, verbose=0)
    (HERE / "digits.tflite").write_bytes(convert_to_int8(trained, images))
    np.savez_compressed(HERE / "calibration.npz", x=images[:CALIBRATION_IMAGES])
    np.savez_compressed(HERE / "held_out.npz", x=held_out, y=held_out_labels.astype(np.uint8))


if __name__ == "__main__":
    main()
