"""Options as people write them."""

from dataclasses import fields
from pathlib import Path

import pytest

from tinyengine_pio.bundle import ROOT
from tinyengine_pio.config import BuildOptions, ModelOptions, load_options
from tinyengine_pio.config.keys import ALL_KEYS, BUILD_KEYS, MODEL_KEYS
from tinyengine_pio.errors import OptionError

CLEAN = "# café\nram: 64K\nkeep_inputs: true\nmodels:\n  kws:\n    io: int8\n"


@pytest.fixture
def load(tmp_path):
    def options(content=None, settings=(), stems=("kws",)):
        config = None
        if content is not None:
            config = tmp_path / "options.yaml"
            config.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_options([Path(f"{stem}.tflite") for stem in stems], config, settings)

    return options


@pytest.mark.parametrize("content", [None, "", "# nothing\n", "---\n", "models:\n  # kws:\n", "\ufeff"])
def test_defaults(load, content):
    options = load(content)
    assert (options.models, options.ram, options.flash) == ((ModelOptions(Path("kws.tflite"), "kws"),), None, None)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "ram: '64 kb' # why\nkeep_inputs: On\nmodels.kws.io: INT8",
        '{"ram": 65536, "keep_inputs": true, "models": {"kws": {"io": "int8"}}}',
    ],
)
def test_files_as_people_save_them(load, tmp_path, content):
    model = ModelOptions(Path("kws.tflite"), "kws", io="int8", keep_inputs=True)
    assert load(content) == BuildOptions((model,), ram=65536, files=(tmp_path / "options.yaml",))


@pytest.mark.parametrize("text", ["512k", "512 KB", "512KiB", "0.5M", "524288", "524_288 B", "0x80000", '"512K"'])
def test_sizes(load, text):
    assert load(settings=[f" flash = {text} "]).flash == 512 * 1024


@pytest.mark.parametrize("text", ["0", "-1", "30,000", "1.234", "48X", ""])
def test_doubtful_sizes(load, text):
    with pytest.raises(OptionError, match="such as 30000, 48K or 1M"):
        load(settings=[f"ram={text}"])


def test_precedence(load):
    content = "models: {a: {io: model, backend: native}}\nio: int8\nram: 1K"
    options = load(content, ["models.b.keep_inputs=no", "keep_inputs=yes", "backend=reference", "ram=2K"], "ab")
    assert options.ram == 2048
    assert [(m.io, m.keep_inputs, m.backend) for m in options.models] == [
        ("model", True, "reference"),
        ("int8", False, "reference"),
    ]


@pytest.mark.parametrize("stem", ["007", "1.10", "off", "null", "kws.v2", "my model"])
def test_awkward_stems(load, stem):
    assert load(f"models:\n  {stem}:\n    name: no", stems=[stem]).models[0].name == "no"
    assert load(settings=[f"models.{stem}.io=int8"], stems=[stem]).models[0].io == "int8"


@pytest.mark.parametrize(("stem", "name"), [("kws-v1.2", "kws_v1_2"), ("2024", "_2024"), ("café", "caf_"), ("A", "A")])
def test_name_from_stem(load, stem, name):
    assert load(stems=[stem]).models[0].name == name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("io: int8\nkeep_input: true", r"yaml:2: unknown option 'keep_input'; did you mean 'keep_inputs'\?"),
        ("RAM: 1K", "did you mean 'ram'"),
        ("zzz: 1", "choose from name, io"),
        ("backend: refrence", "backend cannot be 'refrence'; did you mean 'reference'"),
        ("keep_inputs: maybe", "true or false"),
        ("name: my-model", "such as 'my_model'"),
        ("ram:", "ram has no value"),
        ("ram: [1K]", "takes one value"),
        ("ram: 1K\nram: 2K", "yaml:2: 'ram' is repeated from line 1"),
        ("models.kws.io: int8\nmodels: {kws: {io: model}}", "'models.kws.io' is repeated"),
        ("models: {kwz: {io: int8}}", "stem 'kwz'; did you mean 'kws'"),
        ("models: {kws: {ram: 1K}}", "move it to the top level"),
        ("models: [kws]", "models holds a list"),
        ("ram=48K", "holds 'ram=48K'; write `key: value`"),
        ("models:\n\tkws:", "yaml:2: not valid YAML"),
        ('calibration: "C:\\Users\\me.npz"', "backslashes in single quotes"),
        ("? [a]\n: 1", "a key is a list"),
        (CLEAN.encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_wrong_file(load, content, message):
    with pytest.raises(OptionError, match=message):
        load(content)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["ram"], "KEY=VALUE"),
        (["flsh=1M"], "did you mean 'flash'"),
        (["models.kws.backed=native"], "did you mean 'backend'"),
        (["models=kws"], "with dots"),
        (["ram.size=1"], "takes one value"),
        (["io=int8", "io=model"], "'io' is repeated"),
    ],
)
def test_wrong_settings(load, settings, message):
    with pytest.raises(OptionError, match=message):
        load(settings=settings)


def test_only_files_are_listed_as_read(load, tmp_path):
    options = load("cmsis_nn: old\ncalibration: a.npz", ["cmsis_nn=new"])
    assert options.inputs == (Path("kws.tflite"), tmp_path / "options.yaml", tmp_path / "a.npz")


def test_a_detection_file_may_keep_its_key(load, tmp_path):
    (tmp_path / "boxes.yaml").write_text("detection:\n  type: fomo\n  classes: 3\n")
    detection = load("detection: boxes.yaml").models[0].detection
    assert (detection.type, detection.classes) == ("fomo", 3)


def test_missing_file(tmp_path):
    with pytest.raises(OptionError, match=r"absent\.yaml: cannot be read"):
        load_options([Path("kws.tflite")], tmp_path / "absent.yaml", [])


@pytest.mark.parametrize("stems", [("a-b", "a_b"), ("kws", "KWS"), ("x/kws", "y/kws")])
def test_clashing_names(load, stems):
    with pytest.raises(OptionError, match="would share the names"):
        load(stems=stems)


def test_naming_one_of_several(load):
    with pytest.raises(OptionError, match=r"set models\.a\.name"):
        load(settings=["name=x"], stems="aA")
    assert [model.name for model in load(settings=["models.A.name=b"], stems="aA").models] == ["a", "b"]


def test_every_key_has_a_field_and_is_documented():
    assert MODEL_KEYS.keys() <= {field.name for field in fields(ModelOptions)}
    assert BUILD_KEYS.keys() <= {field.name for field in fields(BuildOptions)}
    manual = (ROOT / "docs" / "options.md").read_text(encoding="utf-8")
    assert [key for key in ALL_KEYS if f"`{key}`" not in manual] == []
