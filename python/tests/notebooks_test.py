"""Runs the notebooks of examples/ in Jupyter's kernel."""

from pathlib import Path
from typing import Any

import nbformat
import pytest
from nbclient import NotebookClient

from support import ROOT

INTERRUPTED = """
import os, signal, threading
@collsim.algorithm("barrier")
def endless(b):
    os.kill(kernel, signal.SIGINT)  # as Jupyter's stop button does
    threading.Event().wait()
kernel = os.getpid()
try:
    collsim.run(collective="barrier", algorithm="endless", ranks=2)
except KeyboardInterrupt:
    print("interrupted")
"""
BROKEN = """
@collsim.algorithm("barrier")
def broken(b):
    print("about to fail")
    return b.size / 0
collsim.run(collective="barrier", algorithm="broken", ranks=[2, 3], jobs=1)
"""


@pytest.fixture(autouse=True)
def jupyter(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("MPLBACKEND")
    for name in "IPYTHONDIR", "JUPYTER_DATA_DIR":  # or a user's own settings and kernels would count
        monkeypatch.setenv(name, str(tmp_path / name))


def outputs_of(name: str, *more_cells: str) -> list[Any]:
    notebook = nbformat.read(ROOT / "examples" / name, as_version=4)
    nbformat.validate(notebook)
    notebook.cells += [nbformat.v4.new_code_cell(code) for code in more_cells]
    client = NotebookClient(notebook, timeout=300, allow_errors=True)
    client.comm_open_handlers.clear()  # it would act as the widgets' browser, but fails on Debian 12's ipywidgets
    client.execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def of_type(outputs: list[Any], kind: str) -> list[Any]:
    return [output.data[kind] for output in outputs if kind in output.get("data", {})]


def test_the_class() -> None:
    outputs = outputs_of("trade-offs.ipynb", "print([child.description for child in sliders.widget.children[:3]])",
                         "sliders.widget.children[2].value = 17")
    assert [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"] == []
    assert "['latency', 'bandwidth', 'ranks']\n" in [output.get("text") for output in outputs]
    figures = of_type(outputs, "image/png")
    assert len(set(figures)) == len(figures) >= 6
    assert "image/png" in outputs[-1].data  # the slider has drawn one
    assert "&quot;player&quot;:{" in of_type(outputs, "text/html")[-1]


def test_the_homework_and_mishaps_in_a_kernel() -> None:
    outputs = outputs_of("homework.ipynb", INTERRUPTED, BROKEN)
    printed = "".join(output.get("text", "") for output in outputs)
    for text in "Proved in 51 cases", "rank 0", "beats the ring at 0 of 6", "interrupted", "about to fail":
        assert text in printed
    assert len(of_type(outputs, "image/png")) == 2
    error, = [output for output in outputs if output.output_type == "error"]
    assert error.ename == "ZeroDivisionError" and "about to fail" in error.traceback[-2]  # the source round the line
