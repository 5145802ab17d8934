"""The commands and what they return, against closed forms and the program's JSON."""

import html
import pickle
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy
import pytest
from pytest import approx

import collsim
from support import ROOT, hop, line, program_json

RING: dict[str, Any] = {"collective": "allreduce", "algorithm": "ring"}


@pytest.fixture
def log() -> Path:
    """A ring on 4 ranks, with a latency of 5 us and 10 GB/s."""
    rows = [f"allreduce,ring,4,4,{size},{6 * (5 + size / 4 / 1e4)}" for size in (64, 1 << 12, 1 << 20, 1 << 26)]
    Path("log.csv").write_text("\n".join(["collective,algorithm,nodes,ranks,size_bytes,time_us", *rows]))
    return Path("log.csv")


def test_results_are_the_programs_json() -> None:
    words = ["nccl-allreduce", "size=[8,1MiB]"]
    assert collsim.run("nccl-allreduce", size=[8, "1MiB"], detail=True) == program_json(
        "run", *words, "--detail")["results"]
    assert collsim.explain("nccl-allreduce", size=[8, "1MiB"]) == program_json("explain", *words)["cases"]


def test_pythons_values_become_keys() -> None:
    Path("a b.yaml").write_text("{collective: allreduce, algorithm: ring, size: 1kB}")
    results = collsim.run(Path("a b.yaml"), ranks=numpy.array([2, 4]), size=4e6, root=None,
                          **{"platform.latency": "10us"})
    assert [result.time_s for result in results] == [approx(2 * (p - 1) * (10e-6 + 4e6 / p / 25e9)) for p in (2, 4)]
    assert pickle.loads(pickle.dumps(results)) == results


@pytest.mark.parametrize("keys, message", [
    ({"rnaks": 4, "size": 8}, "ranks"),
    ({"ranks": 4, "size": "1 parsec"}, "parsec"),
    ({"ranks": object(), "size": 8}, "ranks cannot be"),
    ({"ranks": range(10**30), "size": 8}, "too many"),
    ({"ranks": 4, "size": 8, "jobs": 0}, "jobs"),
    ({"ranks": 4, "size": 8, "platform": "missing-\udcff.yaml"}, "missing-"),
])
def test_unusable_input_raises(keys: dict[str, Any], message: str) -> None:
    with pytest.raises(collsim.InputError, match=message):
        collsim.run(**RING, **keys)


def test_a_frame_has_numbers() -> None:
    results = collsim.run(collective="allreduce", algorithm=["ring", "rabenseifner"], ranks=8, size=["4B", "8kB"],
                          platform={"base": "ideal", "latency": ["2us", "1ms"], "bandwidth": ["200Gb/s"]})
    frame = results.to_pandas()
    assert sorted(set(frame["swept.platform.latency"])) == approx([2e-6, 1e-3])
    assert set(frame["swept.size"]) == {4, 8000}
    for column in "time_s", "time_low_s", "ranks", "imbalance.time", "swept.size":
        assert frame[column].dtype.kind in "if", column
    ring = frame[(frame.algorithm == "ring") & (frame.size_bytes == 8000)]
    assert ring.time_s.min() == approx(14 * hop(1000))
    with pytest.raises(AttributeError, match="time_s"):
        results[0].time


def test_a_sweep_is_drawn_with_its_ranges() -> None:
    results = collsim.run(platform="dgx-h100", nodes=1, collective="allreduce", algorithm=["nccl-ring", "nccl-tree"],
                          size=["1KiB", "1MiB"], engine="fast")
    figure = results.plot()
    ax, = figure.axes
    assert [curve.get_label() for curve in ax.lines] == ["nccl-ring", "nccl-tree"]
    assert ax.lines[0].get_xydata().tolist() == [[r.size_bytes, r.time_s] for r in results[::2]]
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == (results[0].time_low_s, results[2].time_high_s)
    figure.savefig("times.svg")
    assert [bar.get_width() for bar in results[:2].plot().axes[0].patches] == [r.time_s for r in results[:2]]


def test_any_swept_number_can_be_the_axis() -> None:
    results = collsim.run(**RING, ranks=[2, 4], size=16, platform={"base": "ideal", "latency": ["1us", "2us", "1ms"]})
    assert [(curve.get_label(), list(curve.get_xdata())) for curve in results.plot().axes[0].lines] == [
        (f"ring, ranks {ranks}", approx([1e-6, 2e-6, 1e-3])) for ranks in (2, 4)]
    assert [list(curve.get_xdata()) for curve in results.plot(x="ranks").axes[0].lines] == [[2, 4]] * 3
    with pytest.raises(collsim.InputError, match="colour"):
        results.plot(x="colour")


def test_rounds_thresholds_and_terms_are_drawn() -> None:
    schedule = collsim.schedule(collective="broadcast", algorithm="binomial", ranks=8, size=8)
    assert schedule.to_pandas().groupby("round").size().tolist() == [1, 2, 4]
    assert sum(arrows.N for arrows in schedule.plot().axes[0].collections) == 7

    job: dict[str, Any] = {"collective": "allreduce", "algorithm": ["ring", "recursive-doubling"], "ranks": 8}
    tuning = collsim.tune(**job)
    assert tuning.to_pandas().algorithm.tolist() == ["recursive-doubling", "ring"]
    assert tuning.plot().axes[0].lines[-1].get_xdata()[0] == tuning[0].ranges[1].from_bytes
    assert "<iframe" in tuning._repr_html_()
    bars = collsim.explain(**job, size="8kB").plot().axes[0].patches
    assert sum(bar.get_width() for bar in bars) == approx(14 * hop(1000) + 3 * hop(8000))


def test_a_notebook_gets_the_player_and_text_stays_text() -> None:
    @collsim.algorithm("broadcast")
    def marked(b: collsim.Builder) -> None:
        b.fix_phase('</script>"<b>$\\oops$')
        line(b)

    results = collsim.run(collective="broadcast", algorithm="marked", ranks=3, size=8)
    shown = results._repr_html_()
    page = html.unescape(re.findall('srcdoc="([^"]*)"', shown)[0])
    assert '"player":{"ranks":3' in page and "<b>$" not in page
    results.report("page.html")
    assert Path("page.html").read_text() == page
    assert "<b>" not in results[0].schedule()._repr_html_()
    results[0].plot().savefig("rounds.svg")


@pytest.mark.filterwarnings("ignore::collsim.CollsimWarning")
def test_compare_and_calibrate(log: Path) -> None:
    comparison = collsim.compare([log], platform="ideal")
    assert comparison.to_pandas().predicted_s.tolist() == approx([6 * hop(p.size_bytes / 4) for p in comparison.points])
    assert comparison.median_error == approx(0.6)  # both terms are 0.4 of the log's
    assert list(comparison.plot().axes[0].lines[1].get_ydata()) == [point.measured_s for point in comparison.points]
    assert "<iframe" in comparison._repr_html_()

    fit = collsim.calibrate(log, platform="ideal", output="ours.yaml")
    assert Path("ours.yaml").read_text() == fit.yaml
    assert collsim.compare(log, platform=fit.path).median_error < 0.05
    assert len(fit.plot().axes[0].lines[-1].get_ydata()) == 4
    for output, message in (log, "overwrite an input"), ("missing/ours.yaml", "cannot write"):
        with pytest.raises(collsim.InputError, match=message):
            collsim.calibrate(log, platform="ideal", output=output)


@pytest.mark.filterwarnings("ignore::collsim.CollsimWarning")
def test_diagnose_and_tune_across(log: Path) -> None:
    diagnosis = collsim.diagnose(log, platform="ideal")
    assert not diagnosis.healthy and "<iframe" in diagnosis._repr_html_()  # the log is 2.5 times as slow
    table, = collsim.tune(collective="allreduce", algorithm=["ring", "recursive-doubling"], ranks=[4, 8],
                          across="ranks")
    assert table.worst_loss > 0
    assert table.plot().axes[0].lines


def test_pandas_and_matplotlib_are_optional() -> None:
    script = ("import sys; sys.modules.update(pandas=None, matplotlib=None, numpy=None); import collsim;"
              "print(collsim.run(collective='barrier', ranks=2)._repr_html_())")
    assert "<iframe" in subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.filterwarnings("ignore::collsim.CollsimWarning")
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_examples_run(page: str, capsys: pytest.CaptureFixture[str]) -> None:
    examples = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", (ROOT / page).read_text(), re.DOTALL)
    assert examples
    names: dict[str, Any] = {}
    for code, output in examples:
        exec(code, names)
        printed = capsys.readouterr().out
        assert not output or printed.split() == output.split()
