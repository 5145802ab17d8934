"""The command line, Ctrl-C, threads and crashes."""

import inspect
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pytest import approx

import collsim
from support import hop, line

JOB = ["collective=broadcast", "algorithm=mine", "size=25kB"]


def module(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, "-m", "collsim", *words], capture_output=True, text=True, timeout=120)


def write_mine(body: str) -> None:
    Path("mine.py").write_text(f"import collsim, os\n{inspect.getsource(line)}\n"
                               f"@collsim.algorithm('broadcast')\ndef mine(b):\n    {body}\n")


def test_the_command_line_has_the_loaded_algorithms() -> None:
    write_mine("line(b)")
    done = module("--load", "mine.py", "run", *JOB, "ranks=[4,8]", "--format", "json")
    assert [row["time_s"] for row in json.loads(done.stdout)["results"]] == approx([3 * hop(25e3), 7 * hop(25e3)])
    assert "mine" in module("--load", "mine.py", "list", "algorithms").stdout
    assert "overwrite an input" in module("--load", "mine.py", "run", *JOB, "ranks=2", "-o", "mine.py").stderr


@pytest.mark.parametrize("body, status, message", [
    ("pass", 1, "rank 0"), ("b.input(9)", 1, "in mine"), ("1 / 0", 2, "ZeroDivisionError"), ("(", 2, "SyntaxError")])
def test_the_command_line_reports_mistakes(body: str, status: int, message: str) -> None:
    write_mine(body)
    done = module("--load", "mine.py", "run", *JOB, "ranks=4")
    assert done.returncode == status and message in done.stderr


def is_running(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("whole_group", [False, True])
def test_ctrl_c_stops_a_sweep_that_runs_side_by_side(whole_group: bool) -> None:
    write_mine("print(os.getpid()); __import__('time').sleep(600)")
    script = """
import collsim, mine, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    collsim.run(collective="broadcast", algorithm="mine", ranks=[2, 3], size=8, jobs=2)
except KeyboardInterrupt:
    print(collsim.run(collective="broadcast", algorithm="binomial", ranks=8, size=8)[0].messages)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                          start_new_session=True) as python:
        assert python.stdout
        workers = {int(python.stdout.readline()) for _ in range(2)}
        (os.killpg if whole_group else os.kill)(python.pid, signal.SIGINT)
        assert python.communicate(timeout=120) == ("7\n", "")
    assert len(workers) == 2
    deadline = time.monotonic() + 60
    while any(map(is_running, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_process_that_dies_takes_only_its_point() -> None:
    @collsim.algorithm("broadcast")
    def mine(b: collsim.Builder) -> None:
        if b.size == 3:
            os.kill(os.getpid(), signal.SIGKILL)
        line(b)

    with pytest.raises(RuntimeError, match="Killed"):
        collsim.run(*JOB, ranks=3)
    with pytest.warns(collsim.CollsimWarning, match="1 of 2 points failed"):
        results = collsim.run(*JOB, ranks=[2, 3])
    assert results[0].time_s == approx(hop(25e3)) and "Killed" in str(results[1].error)


def test_threads_replay_on_simgrid_at_once() -> None:
    collsim.algorithm("broadcast", name="mine")(line)
    with ThreadPoolExecutor(4) as pool:
        times = pool.map(lambda ranks: collsim.run(*JOB, ranks=[ranks, 20], engine="simgrid")[0].time_s, range(2, 10))
        assert list(times) == approx([hops * hop(25e3) for hops in range(1, 9)])
