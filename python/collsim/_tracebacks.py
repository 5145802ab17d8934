"""Takes an exception from a forked process to its parent, with its class, its causes and its traceback."""

import ast
import contextlib
import pickle
import sys
import traceback
from collections.abc import Iterator
from types import FrameType, TracebackType
from typing import Any

_PLAIN = (int, float, bool, str, range, type(None))
_MOST_CAUSES = 20


class PackedError:
    """An exception in a form that can always be pickled."""

    def __init__(self, error: BaseException, depth: int = 0) -> None:
        self._pickled = None
        with contextlib.suppress(Exception):
            self._pickled = pickle.dumps(error)
        self._classes = [(id(kind), kind.__qualname__) for kind in type(error).__mro__]
        self._text = str(error)
        self._frames = [(frame.f_code.co_filename, frame.f_code.co_name, line,
                         {name: value for name, value in frame.f_locals.items() if type(value) in _PLAIN})
                        for frame, line in traceback.walk_tb(error.__traceback__)]
        earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        self._earlier = PackedError(earlier, depth + 1) if earlier and depth < _MOST_CAUSES else None
        self._is_caused = error.__cause__ is not None

    def unpacked(self) -> BaseException:
        error = self._instance()
        if self._earlier:
            setattr(error, "__cause__" if self._is_caused else "__context__", self._earlier.unpacked())
        frames = None
        for file, function, line, variables in reversed(self._frames):
            frame = _frame(file, function, line, variables)
            frames = TracebackType(frames, frame, frame.f_lasti, line)
        return error.with_traceback(frames)

    def _instance(self) -> BaseException:
        # Pickle fails on a local class, and on one whose arguments are not its `args`.
        with contextlib.suppress(Exception):
            error = pickle.loads(self._pickled or b"")
            if isinstance(error, BaseException) and str(error) == self._text:
                return error
        # A class that is older than the fork has one address in both processes.
        known = {(id(kind), kind.__qualname__): kind for kind in _subclasses(BaseException)}
        for kind in (known[key] for key in self._classes if key in known):
            with contextlib.suppress(Exception):
                bare: BaseException = kind.__new__(kind)
                bare.args = (self._text,)
                str(bare)  # which fails if it needs what its constructor sets
                return bare
        return RuntimeError(self._text)


def _subclasses(kind: type[BaseException]) -> Iterator[type[BaseException]]:
    yield kind
    for subclass in kind.__subclasses__():
        yield from _subclasses(subclass)


def _frame(file: str, function: str, line: int, variables: dict[str, object]) -> FrameType:
    """One that stands at that line. Only running code can make a frame."""
    # Without columns, so that nothing in the real line is underlined.
    place: dict[str, Any] = {"lineno": line, "end_lineno": line, "col_offset": -1, "end_col_offset": -1}
    call = ast.Expression(ast.Call(ast.Name("this_frame", ast.Load(), **place), [], [], **place))
    code = compile(call, file, "eval").replace(co_name=function)
    frame: FrameType = eval(code, {"this_frame": sys._getframe}, variables)
    return frame
