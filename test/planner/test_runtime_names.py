"""The runtime's folders are flattened into one in the output."""

from collections import Counter

from tinyengine_pio.bundle import RUNTIME


def test_runtime_files_have_distinct_names():
    names = Counter(path.name.lower() for path in RUNTIME.rglob("*") if path.is_file())
    assert names["tinyengine.h"] == 1
    assert [name for name, count in names.items() if count > 1] == []
