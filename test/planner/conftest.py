import pytest

from support.models import Builder
from tinyengine_pio import compiler


@pytest.fixture
def plans(monkeypatch):
    """Collects the plan of each model that is compiled."""
    seen, check = [], compiler.check
    monkeypatch.setattr(compiler, "check", lambda plan: (seen.append(plan), check(plan)))
    return seen


@pytest.fixture
def chain():
    """Two layers, with a tensor between them that is larger than 8K."""
    b = Builder(seed=1)
    wide = b.conv(b.input((1, 23, 12, 4)), 32, kernel=3, name="wide")
    return b.build(b.conv(wide, 4, kernel=3))
