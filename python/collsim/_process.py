"""Runs the library in a forked process.

That process has one thread, so the library may fork its workers and SimGrid's replays from it, and all of them can
call Python. The caller only waits: its other threads go on, Ctrl-C ends the wait, and a crash does not reach it.
"""

import contextlib
import fcntl
import gc
import io
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import NoReturn

from . import _core, algorithms
from ._tracebacks import PackedError


def in_child(work: Callable[[], str], definitions: Sequence[algorithms.Definition], quiet: bool = False) -> str:
    """What `work` returns or raises with those algorithms installed. Unless `quiet`, what they print is shown."""
    reader, writer = multiprocessing.Pipe(duplex=False)
    parent = os.getpid()
    # The child keeps the signal blocked: a terminal sends it to every process, and only this one should act on it.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    child = 0
    try:
        try:
            child = os.fork()
            if child == 0:
                _Child(writer).serve(parent, work, definitions)
        finally:
            writer.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        outcome = _outcome(reader, quiet)
    finally:
        status = _end(child) if child else 0
        reader.close()
    if isinstance(outcome, PackedError):
        raise outcome.unpacked()
    if outcome is None:
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        raise RuntimeError(f"the simulation's process ended without an answer ({cause})")
    return outcome


def _outcome(reader: Connection, quiet: bool) -> str | PackedError | None:
    while True:
        try:
            stream, content = reader.recv()
        except (EOFError, OSError):
            return None
        if stream is None:
            assert isinstance(content, (str, PackedError))
            return content
        if not quiet:
            print(content, end="", file=getattr(sys, stream), flush=True)


def _end(child: int) -> int:
    """Its workers die with it. It is gone already if the program ignores SIGCHLD."""
    with contextlib.suppress(ProcessLookupError, ChildProcessError):
        os.kill(child, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return 0


class _Child:
    def __init__(self, writer: Connection) -> None:
        self._writer = writer

    def serve(self, parent: int, work: Callable[[], str], definitions: Sequence[algorithms.Definition]) -> NoReturn:
        try:
            _core.die_with_parent()
            gc.freeze()  # the parent's garbage may hold its sockets and files
            self._inherited = sys.stdout, sys.stderr  # kept, or they would write their buffers a second time
            sys.stdout, sys.stderr = _Forwarded(self, "stdout"), _Forwarded(self, "stderr")
            if os.getppid() == parent:
                algorithms.install(definitions, self.fail)
                self.send(None, work())
        except BaseException as error:
            self.fail(error.with_traceback(None))
        finally:
            os._exit(0)

    def fail(self, error: BaseException) -> NoReturn:
        """Ends the whole call, from whichever of its processes."""
        try:
            sys.stdout.flush()
            self.send(None, PackedError(error))
        finally:
            os._exit(1)

    def send(self, stream: str | None, content: str | PackedError) -> None:
        fcntl.lockf(self._writer, fcntl.LOCK_EX)  # the workers share the pipe
        self._writer.send((stream, content))
        fcntl.lockf(self._writer, fcntl.LOCK_UN)


class _Forwarded(io.StringIO):
    """Hands whole lines to the caller's stream, which may be a notebook's cell."""

    def __init__(self, child: _Child, stream: str) -> None:
        super().__init__()
        self._child = child
        self._stream = stream

    def write(self, text: str) -> int:
        length = super().write(text)
        if text.endswith("\n"):
            self.flush()
        return length

    def flush(self) -> None:
        if text := self.getvalue():
            self.seek(0)
            self.truncate()
            self._child.send(self._stream, text)
