"""Reads lists, NumPy arrays and Arrow arrays as rows of integers, exactly or not at all."""

import array
import operator
import sys
from collections.abc import Iterable, Mapping, Sequence, Set, Sized
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.integer[Any]]
Row: TypeAlias = Sequence[int] | Integers

_INT64 = range(-(2**63), 2**63)


@dataclass(frozen=True)
class Rows:
    """Row i is `values[offsets[i]:offsets[i + 1]]`. Every value fits a signed 64-bit integer."""

    values: Integers
    offsets: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.offsets) - 1


def read_row(row: Row) -> list[int]:
    if not _is_row_type(type(row)):
        raise TypeError(f"values must be a sequence of integers, not {type(row).__name__}")
    try:
        return array.array("q", row.tolist() if isinstance(row, np.ndarray) else row).tolist()
    except (TypeError, OverflowError):
        _check_values(row, "values")
        raise


def read_rows(rows: Iterable[Row]) -> Rows:
    # Whoever holds an Arrow array has imported pyarrow, so it need not be a dependency.
    arrow = sys.modules.get("pyarrow")
    if arrow and isinstance(rows, arrow.Array | arrow.ChunkedArray):
        return _from_arrow(rows)
    if isinstance(rows, np.ndarray) and rows.dtype != object:
        return _from_numpy(rows)
    return _from_sequences(list(rows))


def _from_sequences(rows: list[Row]) -> Rows:
    if not all(map(_is_row_type, set(map(type, rows)))):
        index = next(i for i, row in enumerate(rows) if not _is_row_type(type(row)))
        raise TypeError(f"row {index} must be a sequence of integers, not {rows[index]!r:.40}")
    try:
        # Unlike NumPy, array refuses what it cannot hold exactly.
        values = array.array("q", chain.from_iterable(rows))
    except (TypeError, OverflowError):
        for index, row in enumerate(rows):
            _check_values(row, f"row {index}")
        raise
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    return Rows(np.frombuffer(values, np.int64), _offsets(lengths))


def _from_numpy(table: NDArray[Any]) -> Rows:
    if table.ndim != 2:
        raise ValueError(f"an array of rows must have 2 dimensions, not {table.ndim}")
    if table.size and table.dtype.kind not in "iu":
        raise TypeError(f"values must be integers, not {table.dtype}")
    if np.ma.is_masked(table):
        index = np.ma.getmaskarray(table).any(axis=1).argmax()
        raise TypeError(f"row {index} holds a masked value")
    count, length = table.shape
    return _within_int64(np.asarray(table).ravel(), np.arange(count + 1, dtype=np.int64) * length)


def _from_arrow(lists: Any) -> Rows:
    import pyarrow as pa
    import pyarrow.compute as pc

    if not hasattr(lists.type, "value_field"):
        raise TypeError(f"an Arrow array of rows must have a list type, not {lists.type}")
    if lists.null_count:
        raise TypeError(f"row {pc.index(lists.is_null(), True)} is null")
    offsets = _offsets(np.asarray(pc.list_value_length(lists)))
    values = pc.list_flatten(lists)
    if len(values) == 0:
        return Rows(np.empty(0, np.int8), offsets)
    if values.null_count:
        index = _row_holding(pc.index(values.is_null(), True).as_py(), offsets)
        raise TypeError(f"row {index} holds a null")
    if not pa.types.is_integer(values.type):
        raise TypeError(f"values must be integers, not {values.type}")
    return _within_int64(np.asarray(values), offsets)


def _within_int64(values: Integers, offsets: NDArray[np.int64]) -> Rows:
    if values.size and not np.can_cast(values.dtype, np.int64):
        at = int(values.argmax())
        _check_values([int(values[at])], f"row {_row_holding(at, offsets)}")
    return Rows(values, offsets)


def _check_values(row: Iterable[Any], name: str) -> None:
    for value in row:
        try:
            number = operator.index(value)
        except TypeError:
            raise TypeError(f"{name}: {value!r:.40} is not an integer") from None
        if number not in _INT64:
            raise OverflowError(f"{name}: {number} does not fit a signed 64-bit integer") from None


def _is_row_type(kind: type) -> bool:
    return issubclass(kind, Sized) and not issubclass(kind, str | bytes | bytearray | Set | Mapping)


def _offsets(lengths: Integers) -> NDArray[np.int64]:
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def _row_holding(value_index: int, offsets: NDArray[np.int64]) -> int:
    return int(np.searchsorted(offsets, value_index, side="right")) - 1
