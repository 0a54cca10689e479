"""The real models kept beside the repository, in ../shared/models. Tests that need them skip without them."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "models"
BENCHMARKS = (
    "mlperf_kws",
    "mlperf_resnet",
    "mlperf_vww",
    "mlperf_anomaly",
    "mlperf_wakeword",
    "person_detect",
    "micro_speech",
    "mcunet_vww",
    "mcunet_detection",
)


def model_path(name):
    """The file of a model such as "mlperf_kws"."""
    if not FOLDER.is_dir():
        pytest.skip("needs the models in ../shared/models")
    return FOLDER / f"{name}.tflite"
