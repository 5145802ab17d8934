import os
from collections.abc import Iterator
from pathlib import Path

import pytest

import collsim

os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(autouse=True)
def fresh(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    """Each test has an empty folder, and no algorithm of another's."""
    monkeypatch.chdir(tmp_path)
    yield
    collsim.algorithms._definitions.clear()
