"""The benchmarks are not run by CI, so a rename could break them unseen."""

from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# The peers have an environment of their own.
FILES = [path.relative_to(ROOT) for path in sorted(ROOT.glob("benchmarks/**/*.py")) if "peers" not in path.parts]


@pytest.mark.parametrize("file", FILES, ids=str)
def test_a_benchmark_imports(file):
    assert import_module(".".join(file.with_suffix("").parts)).__file__ == str(ROOT / file)
