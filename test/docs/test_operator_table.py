import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_operator_page_is_what_the_kernels_state():
    page = runpy.run_path(str(ROOT / "tools/operator_table.py"))["page"]()
    assert (ROOT / "docs/operators.md").read_text() == page + "\n", "run tools/operator_table.py"
