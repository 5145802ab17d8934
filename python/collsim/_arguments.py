"""Spells Python's values as the KEY=VALUE arguments that the library reads."""

import json
import operator
import os
from collections.abc import Iterable, Mapping

from . import _core, algorithms
from .errors import InputError

PathLike = str | os.PathLike[str]


def arguments_of(names: Iterable[PathLike | Iterable[PathLike]], keys: Mapping[str, object]) -> list[bytes]:
    """`names` are files or built-in names, or lists of them. A key whose value is None is left out."""
    words = [word for name in names for word in _names_in(name)]
    # JSON is YAML.
    words += [f"{key}={json.dumps(_plain(key, value), ensure_ascii=False)}"
              for key, value in keys.items() if value is not None]
    return [os.fsencode(word) for word in words]


def jobs_of(jobs: int | None) -> int:
    if jobs is None:
        return _core.available_cores()
    if not 1 <= operator.index(jobs) <= 1 << 16:
        raise InputError(f"jobs must be from 1 to {1 << 16}, but is {jobs}")
    return jobs


def _names_in(name: object) -> list[str]:
    if isinstance(name, (str, os.PathLike)):
        return [os.fsdecode(name)]
    if isinstance(name, Mapping):
        raise InputError("give a dictionary of keys with two stars, as in collsim.run(**keys)")
    if isinstance(name, Iterable):
        return [word for item in name for word in _names_in(item)]
    raise InputError(f"expected the name of a file or a scenario, but got {name!r}")


def _plain(key: str, value: object) -> object:
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        value = value.tolist()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, (str, int, float)):
        return value
    if isinstance(value, (os.PathLike, bytes)):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return {str(name): _plain(f"{key}.{name}", item) for name, item in value.items() if item is not None}
    if isinstance(value, (set, frozenset)):
        value = sorted(value, key=lambda item: (isinstance(item, str), item))
    if isinstance(value, range) and value[1 << 22:]:
        raise InputError(f"{key} has too many values: {value}")
    if isinstance(value, Iterable):
        return [_plain(key, item) for item in value]
    if name := algorithms.name_of(value):
        return name
    if callable(value):
        raise InputError(f"{key} is a function that is not registered; put @collsim.algorithm(...) before it")
    raise InputError(f"{key} cannot be {value!r}; give a number, a text, a list or a dictionary")
