"""Predicts the time of collective communication, and proves algorithms written in Python.

    results = collsim.run(collective="allreduce", algorithm="all", ranks=8, size=["1kB", "1MB"])
    results[0].time_s, results.to_pandas(), results.plot()

Keyword arguments are a scenario's keys, and attributes have the names of the command line's JSON.
"""

from . import _core
from ._core import Builder, Problem, Span, split_evenly
from .algorithms import Size, algorithm
from .commands import calibrate, check, compare, diagnose, explain, run, schedule, tune
from .errors import CheckError, CollsimWarning, InputError, NotApplicable
from .records import Record, Records
from .results import Comparison, Diagnosis, Explanations, Fit, Result, Results, Schedule, Tuning, TuningTable

__version__ = _core.version
__all__ = [
    "Builder", "CheckError", "CollsimWarning", "Comparison", "Diagnosis", "Explanations", "Fit", "InputError",
    "NotApplicable", "Problem", "Record", "Records", "Result", "Results", "Schedule", "Size", "Span", "Tuning",
    "TuningTable", "algorithm", "calibrate", "check", "compare", "diagnose", "explain", "run", "schedule",
    "split_evenly", "tune",
]
