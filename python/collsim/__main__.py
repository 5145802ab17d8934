"""python -m collsim [--load FILE.py]... COMMAND ...: the command line, with the algorithms of those files."""

import argparse
import os
import runpy
import signal
import sys
import traceback
from pathlib import Path
from typing import NoReturn

from . import _core, algorithms
from .errors import CheckError, InputError

UNUSABLE = 2


def _load(path: str) -> None:
    # So that no output overwrites it, and --resume notices a change.
    _core.note_as_input(os.fsencode(path))
    sys.path.insert(0, str(Path(path).resolve().parent))
    try:
        runpy.run_path(path, run_name=Path(path).stem)
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != path:
            frames = frames.tb_next
        raise InputError(f"cannot load {path}:\n{_described(error.with_traceback(frames))}") from None


def _described(error: BaseException) -> str:
    return "".join(traceback.format_exception(error)).rstrip()


def _fail_point(error: BaseException) -> NoReturn:
    raise (CheckError if isinstance(error, CheckError) else InputError)(_described(error))


def main() -> int:
    """Runs the command line, and returns its exit status."""
    parser = argparse.ArgumentParser("python -m collsim", add_help=False, allow_abbrev=False)
    parser.add_argument("--load", action="append", default=[], metavar="FILE.py")
    options, words = parser.parse_known_args()
    try:
        for path in options.load:
            _load(path)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return UNUSABLE
    algorithms.install(algorithms.defined(), _fail_point)
    if words in (["-h"], ["--help"]):
        print("Before any command, --load FILE.py adds the algorithms of that file.\n")
    sys.stdout.flush()
    # Python's own handling would wait for the command to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _core.command_line([os.fsencode(word) for word in ["collsim", *words]])


if __name__ == "__main__":
    sys.exit(main())
