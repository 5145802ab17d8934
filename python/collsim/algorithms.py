"""Algorithms written in Python."""

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NoReturn, TypeVar

from . import _core
from ._core import Builder, Problem
from .errors import InputError, NotApplicable

Function = TypeVar("Function", bound=Callable[..., object])
Condition = Callable[[Problem], object]

_INTEGERS = range(-2**31, 2**31 - 1)


class Size(int):
    """A number of bytes, as in Size("64KiB"). As a parameter's default, it lets scenarios give that one with units."""

    def __new__(cls, size: int | str) -> "Size":
        return super().__new__(cls, _core.bytes_in(str(size)))


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Literal["integer", "size", "word"]
    default: int | str
    values: Sequence[int] | Sequence[str] = ()
    is_flag: bool = False

    def value_in(self, settings: Mapping[str, int | str]) -> int | str:
        return settings[self.name] == "true" if self.is_flag else settings[self.name]


@dataclass(frozen=True)
class Definition:
    name: str
    collective: str
    description: str
    function: Callable[..., object]
    parameters: tuple[Parameter, ...]
    conditions: Mapping[str, Condition]


_definitions: list[Definition] = []


def algorithm(collective: str, *, name: str | None = None, parameters: Mapping[str, range | Sequence[str]] = {},
              conditions: Mapping[str, Condition] = {}) -> Callable[[Function], Function]:
    """Registers a function of a Builder as an algorithm for that collective, in place of any of yours of that name.

        @collsim.algorithm("broadcast", parameters={"pieces": range(1, 65)},
                           conditions={"two ranks or more": lambda problem: problem.size > 1})
        def conveyor(b, pieces=4): ...

    The function's other arguments are its parameters, which scenarios set and sweep as `algorithm.NAME`. Each needs a
    default: a whole number, a Size, a bool or a word.

    name: by default the function's.
    parameters: the values that some may take: a range for a number, and a list for a word.
    conditions: tests of a Problem, under texts that complete "needs ...". A sweep skips the points that fail one.
    """
    if not isinstance(collective, str):
        raise InputError('name the collective, as in @collsim.algorithm("allreduce")')

    def register(function: Function) -> Function:
        own_name = str(name or getattr(function, "__name__", ""))
        if not own_name.replace("-", "_").isidentifier():
            raise InputError(f"'{own_name}' cannot name an algorithm; give name= a word of letters, digits, - and _")
        if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
            raise InputError(f"{own_name} must be a plain function, without `yield` or `async`")
        if not isinstance(conditions, Mapping) or not all(map(callable, conditions.values())):
            raise InputError('conditions are functions under texts: {"two ranks": lambda problem: problem.size == 2}')
        new = Definition(own_name, _core.vet_name(collective, own_name),
                         (inspect.getdoc(function) or "Written in Python").splitlines()[0], function,
                         _parameters_of(function, own_name, parameters), dict(conditions))
        _definitions[:] = [old for old in _definitions
                           if old.collective != new.collective or not _core.same_name(old.name, new.name)] + [new]
        return function

    return register


def _parameters_of(function: Callable[..., object], name: str,
                   allowed: Mapping[str, range | Sequence[str]]) -> tuple[Parameter, ...]:
    arguments = list(inspect.signature(function).parameters.values())
    if not arguments:
        raise InputError(f"{name} must take a builder, as in def {name}(b)")
    defaults = {argument.name: argument.default for argument in arguments[1:]
                if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)}
    for unknown in sorted(allowed.keys() - defaults.keys()):
        raise InputError(f"{name} has no argument '{unknown}'")
    return tuple(_parameter(key, default, allowed.get(key)) for key, default in defaults.items())


def _parameter(name: str, default: object, values: range | Sequence[str] | None) -> Parameter:
    if name == "name":
        raise InputError("a parameter cannot be called 'name', since algorithm.name chooses the algorithm")
    if isinstance(default, (bool, Size)) and values is not None:
        raise InputError(f"parameter '{name}' is a {type(default).__name__}, whose values cannot be limited")
    if isinstance(default, bool):
        return Parameter(name, "word", str(default).lower(), ["false", "true"], is_flag=True)
    if isinstance(default, Size):
        return Parameter(name, "size", default)
    if isinstance(default, int):
        values = _INTEGERS if values is None else values
        if not isinstance(values, range) or values.step != 1:
            raise InputError(f"the values of parameter '{name}' must be a range with a step of 1")
        values = range(max(values.start, _INTEGERS.start), min(values.stop, _INTEGERS.stop))
        if int(default) not in values:
            raise InputError(f"the default of parameter '{name}' is not in {values}")
        return Parameter(name, "integer", default, values)
    if isinstance(default, str):
        if not isinstance(values, (list, tuple)) or default not in values:
            raise InputError(f"list the words that '{name}' may be: parameters={{{name!r}: [{default!r}, ...]}}")
        return Parameter(name, "word", default, [str(word) for word in values])
    raise InputError(f"parameter '{name}' needs a default: a whole number, a collsim.Size, a bool or a word")


def defined() -> tuple[Definition, ...]:
    """The algorithms as they are now."""
    return tuple(_definitions)


def name_of(function: object) -> str | None:
    """The name under which it was last registered."""
    return next((known.name for known in reversed(_definitions) if known.function is function), None)


def install(definitions: Sequence[Definition], fail: Callable[[BaseException], NoReturn]) -> None:
    """Adds them to this process's library, for good. `fail` gets what they raise."""

    def call(function: Callable[..., object], /, *arguments: object, **keywords: object) -> object:
        try:
            return function(*arguments, **keywords)
        except NotApplicable:
            raise
        except BaseException as error:
            fail(error.with_traceback(error.__traceback__ and error.__traceback__.tb_next))
        finally:
            sys.stdout.flush()  # a worker process ends without doing so

    def builder_of(definition: Definition) -> Callable[[Builder], None]:
        def build(b: Builder) -> None:
            settings = b.problem.settings
            call(definition.function, b, **{p.name: p.value_in(settings) for p in definition.parameters})
        return build

    def test_of(condition: Condition) -> Callable[[Problem], bool]:
        return lambda problem: bool(call(condition, problem))

    for definition in definitions:
        conditions = {text: test_of(condition) for text, condition in definition.conditions.items()}
        _core.add_algorithm(definition, builder_of(definition), conditions)
