import json
import os
import subprocess
from pathlib import Path
from typing import Any

import collsim

ROOT = Path(__file__).resolve().parents[2]
LATENCY = 2e-6
BANDWIDTH = 25e9


def hop(size: float) -> float:
    """A message's time on `ideal`."""
    return LATENCY + size / BANDWIDTH


def program_json(*words: str) -> Any:
    return json.loads(subprocess.check_output([os.environ["COLLSIM_BINARY"], *words, "--format", "json"]))


def line(b: collsim.Builder) -> None:
    b.copy(b.input(b.root), b.output(b.root))
    for position in range(1, b.size):
        b.round("pass on")
        b.copy(b.from_root(position - 1), b.from_root(position), range(0, b.count))


def my_ring(b: collsim.Builder) -> None:
    blocks = collsim.split_evenly(b.count, b.size)
    b.work_on_copy_of_input()
    for send, phase, shift in (b.reduce, "reduce-scatter", 0), (b.copy, "allgather", 1):
        for step in range(b.size - 1):
            b.round(phase)
            for rank in b.ranks:
                send(rank, b.next(rank), blocks[(rank + shift - step) % b.size])
