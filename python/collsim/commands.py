"""The commands. Each takes what its namesake on the command line takes: files or names first, and then keys."""

import json
import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from . import _core, algorithms
from ._arguments import PathLike, arguments_of, jobs_of
from ._process import in_child
from .errors import CollsimWarning, InputError
from .results import Comparison, Diagnosis, Explanations, Fit, Origin, Result, Results, Schedule, Tuning, TuningTable


def run(*scenario: PathLike, detail: bool = False, check: bool = True, jobs: int | None = None,
        **keys: object) -> Results:
    """Proves and times each point of a scenario.

        collsim.run(collective="allreduce", algorithm=["ring", "rabenseifner"], ranks=8, size="1MiB")
        collsim.run("my.yaml", platform={"base": "ideal", "latency": "2us"}, ranks=range(2, 17))

    scenario: a file or a built-in name, if any. The keys change it; a list or a range is a sweep.
    detail: adds `phases`, `per_rank` and `traffic`.
    check: whether to prove the schedules correct.
    jobs: the points to run at once; by default one for each core.

    Raises CheckError if a schedule is wrong, and InputError if the input is unusable or no point applies. In a sweep,
    a point that does not apply has `skipped`, and one that failed has `error`.
    """
    origin, workers = Origin(arguments_of(scenario, keys)), jobs_of(jobs)
    answer = _ask(lambda: _core.run(origin.arguments, check, True, detail, workers))
    return Results(Result(data, origin, point) for point, data in enumerate(answer["data"]))


def check(*scenario: PathLike, jobs: int | None = None, **keys: object) -> Results:
    """Proves a scenario's schedules and buffers correct, without timing them. Raises as run() does."""
    origin, workers = Origin(arguments_of(scenario, keys)), jobs_of(jobs)
    answer = _ask(lambda: _core.run(origin.arguments, True, False, False, workers))
    return Results(Result(data, origin, point) for point, data in enumerate(answer["data"]))


def explain(*scenario: PathLike, jobs: int | None = None, **keys: object) -> Explanations:
    """Says where a scenario's time goes, and why one algorithm beats another. Raises as run() does."""
    arguments, workers = arguments_of(scenario, keys), jobs_of(jobs)
    answer = _ask(lambda: _core.explain(arguments, workers))
    return Explanations(answer["data"], answer["text"])


def schedule(*scenario: PathLike, **keys: object) -> Schedule:
    """The rounds of a scenario's one point. A wrong schedule only warns, since seeing it helps to mend it."""
    arguments = arguments_of(scenario, keys)
    answer = _ask(lambda: _core.schedule(arguments, None))
    return Schedule(answer["data"], answer["text"])


def tune(*scenario: PathLike | Iterable[PathLike], tolerance: float = 0.02, uncertainty: float = 0.1,
         across: str | Iterable[str] = (), jobs: int | None = None, **keys: object) -> Tuning:
    """Finds the sizes at which the best of the candidates in `algorithm` changes: a table for each job.

    scenario: a file or a built-in name, or logs of measurements.
    tolerance: a smaller gain is not worth a threshold.
    uncertainty: by what share latency and bandwidth may each be off.
    across: swept keys, all of whose values get one table.
    """
    arguments, workers = arguments_of(scenario, keys), jobs_of(jobs)
    shares = float(tolerance), float(uncertainty)
    merged = [across] if isinstance(across, str) else list(across)
    answer = _ask(lambda: _core.tune(arguments, *shares, merged, workers))
    return Tuning(map(TuningTable, answer["data"]), answer["text"], answer["warnings"])


def compare(*logs: PathLike | Iterable[PathLike], jobs: int | None = None, **keys: object) -> Comparison:
    """Puts predictions beside the measurements in logs, CSV tables or manifests. The keys must name a `platform`."""
    arguments, workers = arguments_of(logs, keys), jobs_of(jobs)
    answer = _ask(lambda: _core.compare(arguments, workers))
    return Comparison(answer["data"], answer["text"], answer["warnings"])


def diagnose(*logs: PathLike | Iterable[PathLike], jobs: int | None = None, **keys: object) -> Diagnosis:
    """Says whether the cluster that wrote the logs is healthy, and which host or cause is to blame."""
    arguments, workers = arguments_of(logs, keys), jobs_of(jobs)
    answer = _ask(lambda: _core.diagnose(arguments, workers))
    return Diagnosis(answer["data"]["fields"], answer["text"], answer["data"]["page"])


def calibrate(*logs: PathLike | Iterable[PathLike], output: PathLike | None = None, jobs: int | None = None,
              **keys: object) -> Fit:
    """Fits the `platform` to logs, and writes the fitted one to `output`, if that is given.

        fit = collsim.calibrate("all_reduce.log", platform="dgx-h100", output="ours.yaml")
        collsim.run(platform=fit.path, nodes=8, collective="allreduce", size="1GiB")
    """
    arguments, workers = arguments_of(logs, keys), jobs_of(jobs)
    if output is not None and (Path(output).is_dir() or not os.access(Path(output).parent, os.W_OK)):
        raise InputError(f"{output}: cannot write this file; name one in a folder that you may write in")
    answer = _ask(lambda: _core.calibrate(arguments, os.fsencode(output or ""), workers))
    return Fit(answer["data"], answer["text"])


def _ask(work: Callable[[], str]) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(in_child(work, algorithms.defined()))
    for warning in answer["warnings"]:
        warnings.warn(warning, CollsimWarning, stacklevel=3)
    return answer
