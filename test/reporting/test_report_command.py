"""`tinyengine report`, as a user runs it."""

import json
from html.parser import HTMLParser

import pytest

from support.models import Builder
from support.networks import classifier
from support.toolchain import call, gcc, generate
from tinyengine_pio.cli import main

NAME = '"></title><script>alert(1)</script>&amp;{{ 1 / 0 }}\x1b[2J\u202e'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def report(tmp_path, capsys):
    def run(data, *arguments):
        (tmp_path / "net.tflite").write_bytes(data)
        capsys.readouterr()
        assert main(["report", *map(str, [tmp_path / "net.tflite", *arguments])]) == 0
        return capsys.readouterr().out

    return run


def test_json_is_report_json_and_its_arena_is_the_linked_symbol(report, tmp_path):
    generate(tmp_path, {"net": classifier()}, "cortex-m4")
    printed = report(classifier(), "--json", "--html", tmp_path / "page.html")
    assert printed == (tmp_path / "out" / "report.json").read_text()
    call(*gcc("cortex-m4"), "-Iout", "-r", "-nostdlib", "out/te_net.c", "-o", "net.o", cwd=tmp_path)
    symbols = [line.split() for line in call("arm-none-eabi-nm", "-S", tmp_path / "net.o").splitlines()]
    sizes = [int(words[1], 16) for words in symbols if words[-1] == "te_net_arena"]
    assert sizes == [json.loads(printed)["arena_bytes"]]


def test_the_table_has_each_layers_figures_and_needs_no_toolchain(report, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (model,) = json.loads(report(classifier(), "--json"))["models"]
    lines = report(classifier(), "--clock-hz", 1000).splitlines()
    peak = max(layer["ram_bytes"] for layer in model["layers"])
    for line, layer in zip(lines[4:], model["layers"], strict=False):
        ram = "*" * (layer["ram_bytes"] == peak) + f"{layer['ram_bytes']:,}"
        assert line.split()[-4:] == [layer["kernel"], f"{layer['cycles']:,}", ram, f"{layer['flash_bytes']:,}"]
    assert f"{model['cycles']:,}.0 ms" in lines[-1]


@pytest.mark.parametrize(("cpu", "units"), [("cortex-m3", ["instructions"]), ("host", [])])
def test_cores_without_a_timing_model_claim_no_cycles(report, tmp_path, cpu, units):
    printed = report(classifier(), "--cpu", cpu, "--html", tmp_path / "page.html")
    for text in (printed, (tmp_path / "page.html").read_text()):
        assert [unit for unit in ("cycles", "instructions") if unit in text] == units


def test_names_stay_text_on_a_page_that_loads_nothing(report, tmp_path):
    b = Builder()
    printed = report(b.build(b.conv(b.input((1, 4, 4, 4), name=NAME), 4, name=NAME)), "--html", tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    assert NAME.replace("\x1b", r"\x1b").replace("\u202e", r"\u202e") in page.texts
    assert not [tag for tag, attrs in page.tags if tag in ("script", "link") or {"src", "href"} & set(attrs)]
    assert [attrs.get("class") for _, attrs in page.tags].count("chosen") == 1
    assert printed.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.tflite"], "missing.tflite"),
        (["net.tflite", "--set", "ram=600"], "no plan fits"),
        (["net.tflite", "--html", "."], "cannot write"),
        (["net.tflite", "--html", "net.tflite"], "would overwrite"),
    ],
)
def test_a_failure_exits_with_1(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.tflite").write_bytes(classifier())
    assert main(["report", *arguments]) == 1
    printed = capsys.readouterr()
    assert (printed.out, message in printed.err) == ("", True)
