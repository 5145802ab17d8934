"""JSON objects and arrays with attributes and data frames. They know no field, and so carry every one."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from . import _core

if TYPE_CHECKING:
    import pandas


class Record(dict[str, Any]):
    """A dictionary whose entries are also attributes. A field that its class declares is None where it is missing."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        super().__init__({name: _wrapped(value) for name, value in fields.items()})

    def __getattr__(self, name: str) -> Any:
        if name in self or (not name.startswith("_") and name in getattr(type(self), "__annotations__", {})):
            return self.get(name)
        raise AttributeError(f"there is no field '{name}'; there are {', '.join(self)}")

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self]


Item = TypeVar("Item", bound=Record)


class Records(list[Item]):
    """A list of records."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each record. Nested names are joined by dots, and swept values are in bytes and seconds."""
        return frame_of(self)


def _wrapped(value: Any) -> Any:
    if isinstance(value, dict):
        return Record(value)
    if isinstance(value, list):
        items = [_wrapped(item) for item in value]
        return Records(items) if all(isinstance(item, Record) for item in items) else items
    return value


def _leaves(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


number_in = functools.lru_cache(maxsize=4096)(_core.number_in)


def flat_rows(records: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """JSON keeps a swept value as it was written. Here it is a number, if all the values of its key are."""
    rows = [dict(_leaves(record)) for record in records]
    for column in {name for row in rows for name in row if name.startswith("swept.")}:
        numbers = [(row, number_in(row[column])) for row in rows if column in row]
        if all(number is not None for _, number in numbers):
            for row, number in numbers:
                row[column] = int(number) if number is not None and number.is_integer() and number < 2**53 else number
    return rows


def frame_of(records: Iterable[Mapping[str, Any]]) -> "pandas.DataFrame":
    import pandas

    frame = pandas.DataFrame(flat_rows(records))
    return frame.astype({column: float for column in frame if frame[column].isna().all()})
