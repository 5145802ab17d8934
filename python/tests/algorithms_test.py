"""Algorithms written in Python, against closed forms on `ideal`."""

import ast
import re
import traceback
from collections.abc import Callable
from typing import Any

import pytest
from pytest import approx

import collsim
from collsim import Builder
from support import BANDWIDTH, LATENCY, ROOT, hop, line, my_ring

BROADCAST: dict[str, Any] = {"collective": "broadcast", "ranks": 8, "size": "25kB"}


@pytest.mark.parametrize("engine", ["fast", "simgrid"])
def test_a_line_takes_a_hop_for_each_rank(engine: str) -> None:
    collsim.algorithm("broadcast")(line)
    results = collsim.run(algorithm=[line, "binomial"], root=3, engine=engine, **BROADCAST)
    assert [(r.algorithm, r.verified, r.time_s) for r in results] == [
        ("line", True, approx(7 * hop(25e3))), ("binomial", True, approx(3 * hop(25e3)))]


def test_a_ring_is_proved_and_timed_at_any_rank_count() -> None:
    collsim.algorithm("AllReduce")(my_ring)
    proved = collsim.check(collective="allreduce", algorithm="my-ring", ranks=range(1, 10), count=[1, 13],
                           buffers=["in-place", "out-of-place"])
    assert [result.verified for result in proved] == [True] * 36
    result, = collsim.run(collective="allreduce", algorithm="my_ring", ranks=256, size="1MiB", engine="fast")
    assert result.time_s == approx(2 * 255 * hop(4096))


def test_all_and_tune_cover_it() -> None:
    collsim.algorithm("allreduce")(my_ring)
    assert "my_ring" in [r.algorithm for r in collsim.check(collective="allreduce", algorithm="all", ranks=4, count=8)]
    table, = collsim.tune(collective="allreduce", algorithm=["my_ring", "recursive-doubling"], ranks=8, tolerance=0)
    assert [row.algorithm for row in table.ranges] == ["recursive-doubling", "my_ring"]
    # 3 (a + n/B) = 14 (a + n/8B)
    assert table.ranges[1].from_bytes == approx(11 * LATENCY * BANDWIDTH / 1.25, rel=0.05)


def test_it_runs_at_the_librarys_costs() -> None:
    collsim.algorithm("allreduce")(my_ring)
    mpi, nccl = collsim.run(platform="dgx-h100", nodes=1, library=["mpich", "nccl"], collective="allreduce",
                            algorithm="my_ring", size="64MiB", engine="fast")
    assert (nccl.library, nccl.verified, nccl.bytes_sent) == ("nccl", True, 14 << 26)
    assert nccl.time_s != mpi.time_s and nccl.time_s > 14 / 8 * (1 << 26) / 450e9  # NVLink's rate


def test_explain_does_not_try_one_unasked() -> None:
    collsim.algorithm("allreduce", name="unfinished")(lambda b: 1 / 0)
    case, = collsim.explain(collective="allreduce", algorithm="recursive-doubling", ranks=8, size="64MiB")
    assert case.advice


def test_parameters_are_swept_and_conditions_skip() -> None:
    @collsim.algorithm("broadcast", parameters={"pieces": range(1, 65)},
                       conditions={"an element a piece": lambda p: p.count >= int(p.settings["pieces"])})
    def conveyor(b: Builder, pieces: int = 2) -> None:
        b.copy(b.input(b.root), b.output(b.root))
        for step in range(b.size - 2 + pieces):
            b.round("pass on")
            for number, piece in enumerate(collsim.split_evenly(b.count, pieces)):
                if 0 <= step - number < b.size - 1:
                    b.copy(b.from_root(step - number), b.from_root(step - number + 1), piece)

    results = collsim.run(collective="broadcast", algorithm={"name": "conveyor", "pieces": [1, 5, 64]}, ranks=4,
                          count=50)
    assert [result.time_s for result in results] == [approx(3 * hop(200)), approx(7 * hop(40)), None]
    assert results[1].settings == {"pieces": 5}
    assert results[2].skipped == "conveyor broadcast needs an element a piece"
    with pytest.raises(collsim.NotApplicable, match="needs an element a piece"):
        collsim.run(collective="broadcast", algorithm="conveyor", ranks=4, count=1)
    with pytest.raises(collsim.InputError, match="64"):
        collsim.run(algorithm={"name": "conveyor", "pieces": 65}, **BROADCAST)


def test_parameters_arrive_with_their_types_and_prints_come_back(capsys: pytest.CaptureFixture[str]) -> None:
    @collsim.algorithm("broadcast", parameters={"order": ["up", "down"]})
    def talker(b: Builder, order: str = "up", eager: bool = False, segment: int = collsim.Size("1kB")) -> None:
        print(order, eager, segment, b.problem.nodes, end="")
        line(b)

    collsim.run(collective="broadcast", ranks=2, count=1, algorithm="talker")
    assert capsys.readouterr().out == "up False 1000 [[0], [1]]"
    collsim.run(collective="broadcast", ranks=2, count=[1, 2],
                algorithm={"name": "talker", "order": "down", "eager": True, "segment": "2KiB"})
    assert capsys.readouterr().out == "down True 2048 [[0], [1]]" * 2


def test_subgroups_scratch_and_pieces() -> None:
    @collsim.algorithm("allreduce")
    def via_root(b: Builder) -> None:
        sums = b.scratch(b.count)
        b.subgroup(b.ranks, "reduce", count=b.count, input=b.input, output=sums).run("binomial")
        b.subgroup(b.ranks, "broadcast", count=b.count, input=sums, output=b.output).run("binomial")

    @collsim.algorithm("broadcast")
    def in_pieces(b: Builder) -> None:
        b.round("send")
        b.copy(b.input(0), b.output(0))
        b.copy(b.input(0)[:3], b.output(1)[range(3)])
        b.copy(b.input(0), b.output(1), [(3, 3, 2), (5, 5, b.count - 5)])

    assert collsim.run(collective="allreduce", algorithm=via_root, ranks=8, count=100)[0].time_s == approx(6 * hop(400))
    assert collsim.run(collective="broadcast", algorithm=in_pieces, ranks=2, count=9)[0].messages == 2


def test_defining_it_again_replaces_it_but_not_in_earlier_results() -> None:
    collsim.algorithm("broadcast", name="my-own")(line)
    before, = collsim.run(algorithm="my-own", **BROADCAST)
    collsim.algorithm("bcast", name="my_own")(lambda b: b.run("binomial"))
    assert collsim.run(algorithm="my-own", **BROADCAST)[0].time_s == approx(3 * hop(25e3))
    assert len(before.schedule().rounds) == 7


@pytest.mark.parametrize("command", [collsim.run, collsim.check, collsim.explain, collsim.tune])
def test_a_wrong_one_raises_the_checkers_message(command: Callable[..., object]) -> None:
    collsim.algorithm("broadcast", name="idle")(lambda b: b.copy(b.input(0), b.output(0)))
    with pytest.raises(collsim.CheckError, match="rank 1"):
        command(collective="broadcast", algorithm=["binomial", "idle"], ranks=4, size=[8, 64])


def test_a_wrong_schedule_can_still_be_seen() -> None:
    collsim.algorithm("broadcast", name="short")(lambda b: b.copy(b.input(0), b.output(1)))
    with pytest.warns(collsim.CollsimWarning, match="wrong"):
        schedule = collsim.schedule(algorithm="short", **BROADCAST)
    assert [(m.src, m.dst, m.bytes) for m in schedule.rounds[0]] == [(0, 1, 25000)]


@pytest.mark.parametrize("mistake, message", [
    (lambda b: b.copy(0, 8, range(1)), "no rank 8"),
    (lambda b: b.input(-1), "no rank -1"),
    (lambda b: b.scratch(1)(99), "no rank 99"),
    (lambda b: b.signal(0, 1 << 30), "no rank"),
    (lambda b: b.scratch(-1), "-1 elements"),
    (lambda b: b.reduce(0, 1, range(b.count + 1)), "no part of it"),
    (lambda b: b.copy(b.input(0), b.output(1)[:2]), "rank 1"),
    (lambda b: b.copy(b.input(0), b.output(1), [(0, b.count, 1)]), "no part of it"),
    (lambda b: b.reduce(b.input(0), b.output(2), b.output(1)), "addend"),
    (lambda b: b.cut_into([range(1)]), "a round before"),
    (lambda b: b.subgroup([0, 0], "reduce", count=1, input=b.input, output=b.output), "each of them once"),
])
def test_a_builder_refuses_what_does_not_exist(mistake: Callable[[Builder], object], message: str) -> None:
    collsim.algorithm("broadcast", name="wrong")(mistake)
    with pytest.raises(collsim.CheckError, match=message) as caught:
        collsim.run(algorithm="wrong", **BROADCAST)
    assert traceback.extract_tb(caught.tb)[-1].name == "<lambda>"


def test_a_builder_that_was_kept_is_refused() -> None:
    kept: list[Builder] = []

    @collsim.algorithm("broadcast")
    def keeper(b: Builder) -> None:
        kept.append(b)
        line(kept[0])

    with pytest.raises(collsim.InputError, match="only until its algorithm returns"):
        collsim.run(collective="broadcast", algorithm="keeper", ranks=[2, 3], count=1, jobs=1)


@pytest.mark.parametrize("command, size", [(collsim.run, 8), (collsim.run, [8, 64]), (collsim.tune, [8, 64])])
def test_its_own_exception_keeps_its_class_cause_and_traceback(command: Callable[..., object], size: object) -> None:
    class Local(Exception):
        def __init__(self, what: str, ranks: int) -> None:
            super().__init__(f"{what} on {ranks}")

    def helper(b: Builder) -> None:
        try:
            print(1 // (b.size - 4))
        except ZeroDivisionError as error:
            raise Local("stuck", b.size) from error

    @collsim.algorithm("broadcast")
    def broken(b: Builder) -> None:
        helper(b)

    with pytest.raises(Local, match="stuck on 4") as caught:
        command(collective="broadcast", algorithm=["broken", "binomial"], ranks=4, size=size)
    assert [(frame.name, frame.line) for frame in traceback.extract_tb(caught.tb)[-2:]] == [
        ("broken", "helper(b)"), ("helper", 'raise Local("stuck", b.size) from error')]
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert all(entry._rawentry.tb_lasti >= 0 for entry in caught.traceback)  # or IPython 9 never ends printing it


@pytest.mark.parametrize("collective, options, function, message", [
    ("alreduce", {}, line, "allreduce"),
    ("allreduce", {"name": "Ring"}, line, "built-in"),
    ("summa", {}, line, "C\\+\\+"),
    ("reduce", {}, lambda b: None, "cannot name"),
    ("reduce", {"name": "x"}, lambda b, k: None, "needs a default"),
    ("reduce", {"name": "x"}, lambda b, k="up": None, "list the words"),
    ("reduce", {"name": "x", "parameters": {"k": range(2)}}, lambda b, k=2: None, "not in"),
    ("reduce", {"parameters": {"k": range(2)}}, line, "no argument 'k'"),
])
def test_a_bad_definition_is_refused_at_once(collective: str, options: Any, function: Any, message: str) -> None:
    with pytest.raises(collsim.InputError, match=message):
        collsim.algorithm(collective, **options)(function)


def test_the_stubs_name_what_the_module_has_and_all_is_documented() -> None:
    def public(names: Any) -> set[str]:
        return {name for name in names if not name.startswith("_")}

    stubs = ast.parse((ROOT / "python/collsim/_core.pyi").read_text()).body
    assert public(getattr(node, "name", "version") for node in stubs) == public(dir(collsim._core))
    for node in stubs:
        if isinstance(node, ast.ClassDef):
            assert public(getattr(member, "name") for member in node.body) == public(
                dir(getattr(collsim._core, node.name)))
    assert [name for name in collsim.__all__ if not getattr(collsim, name).__doc__] == []
    manual = (ROOT / "docs/python.md").read_text()
    assert [name for name in public(dir(Builder)) if not re.search(rf"\bb\.{name}\b", manual)] == []
