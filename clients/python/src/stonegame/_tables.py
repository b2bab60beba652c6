"""Reads lists, arrays and data frames as rows of integers, exactly or not at all."""

import array
import sys
from collections.abc import Iterator, Sequence, ValuesView
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._extension import native
from ._frames import Frame, as_arrow, as_frame
from ._rows import UNPAD, Rows, check_values, checked_rows, is_row_type


def read_rows(rows: Any) -> Rows:
    if isinstance(rows, Rows):
        return _from_rows(rows)
    if type(rows) is list:
        return _from_sequences(rows)
    table = as_table(rows)
    if isinstance(table, Frame):
        read = _from_frame(table)
    elif isinstance(table, np.ndarray):
        read = _from_numpy(table)
    elif isinstance(table, list):
        read = _from_sequences(table)
    else:
        read = _from_arrow(table)
    return replace(read, index=pandas_index(rows))


def as_table(rows: Any) -> Frame | NDArray[Any] | list[Any] | Any:
    """One of four forms: columns of stones, a 2-D array, a list of rows, or an Arrow array."""
    if (frame := as_frame(rows)) is not None:
        lists = frame.column_of_rows()
        return frame if lists is None else as_table(lists)
    if isinstance(rows, np.ndarray):
        rows = np.asarray(rows) if isinstance(rows, np.matrix) else rows
        return list(rows) if rows.dtype == object else rows
    if _is_from(rows, "pandas", "Series"):
        has_arrow = hasattr(rows.dtype, "pyarrow_dtype")
        return sys.modules["pyarrow"].array(rows) if has_arrow else rows.tolist()
    if (arrow := as_arrow(rows)) is not None:
        return arrow
    if _is_from(rows, "polars", "Series"):
        return rows.to_list()
    if isinstance(rows, Sequence | Iterator | ValuesView) and not isinstance(rows, str | bytes):
        return list(rows)
    if hasattr(rows, "__array__") and is_row_type(type(rows)):
        return as_table(np.asarray(rows))
    raise TypeError(
        f"cannot tell whether a {type(rows).__name__} gives one game at a time; pass a list of"
        " rows, a 2-D array, a data frame or its column of lists, or iter(rows) if it does"
    )


def as_list(items: Any) -> list[Any]:
    """A list or an Arrow array as Python objects, whatever they hold."""
    each: list[Any] = items.to_pylist() if hasattr(items, "to_pylist") else list(items)
    return each


def pandas_index(rows: Any) -> Any:
    is_pandas = _is_from(rows, "pandas", "Series") or _is_from(rows, "pandas", "DataFrame")
    return rows.index if is_pandas else None


def _is_from(thing: Any, library: str, name: str) -> bool:
    # Whoever holds such a thing has imported its library, so that need not be a dependency.
    return isinstance(thing, getattr(sys.modules.get(library), name, ()))


def _from_rows(rows: Rows) -> Rows:
    values, lengths = np.asarray(rows.values), np.asarray(rows.lengths)
    if any(part.ndim != 1 or part.dtype.kind not in "iu" for part in [values, lengths]):
        raise TypeError("the values and the lengths of a Rows must be 1-D arrays of integers")
    if lengths.min(initial=0) < 0 or lengths.sum() != len(values):
        raise ValueError(f"the lengths of a Rows must add up to its {len(values)} values")
    return replace(checked_rows(values, lengths), index=rows.index)


def _from_sequences(rows: list[Any]) -> Rows:
    if native and (flat := native.flatten(rows)):
        return Rows(*flat)
    if not all(map(is_row_type, set(map(type, rows)))):
        index = next(i for i, row in enumerate(rows) if not is_row_type(type(row)))
        raise TypeError(f"row {index} must be a sequence of integers, not {rows[index]!r:.40}")
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    # pandas reads a Parquet column of lists as small arrays.
    if rows and all(
        type(row) is np.ndarray and row.dtype.kind == "i" and row.ndim == 1 for row in rows
    ):
        return checked_rows(np.concatenate(rows), lengths)
    try:
        # Unlike NumPy, array refuses what it cannot hold exactly.
        values = array.array("q", chain.from_iterable(rows))
    except (TypeError, OverflowError):
        for index, row in enumerate(rows):
            check_values(row, f"row {index}")
        raise
    return checked_rows(np.frombuffer(values, np.int64), lengths)


def _from_numpy(table: NDArray[Any]) -> Rows:
    if table.ndim != 2:
        raise ValueError(f"an array of rows must have 2 dimensions, not {table.ndim}")
    if table.size and table.dtype.kind not in "iu":
        remedy = f"; {UNPAD}" if table.dtype.kind == "f" else ""
        raise TypeError(f"values must be integers, not {table.dtype}{remedy}")
    if np.ma.is_masked(table):
        index = np.ma.getmaskarray(table).any(axis=1).argmax()
        raise TypeError(f"row {index} holds a masked value; {UNPAD}")
    count, length = table.shape
    values = np.asarray(table).ravel() if table.size else np.empty(0, np.int8)
    return checked_rows(values, np.full(count, length, np.uint32 if length < 2**32 else np.int64))


def _from_frame(frame: Frame) -> Rows:
    """Each column is converted alone: together, some integer types would become floats."""
    table = np.empty((frame.height, len(frame.names)), np.int64, order="F")
    for place, (name, column) in enumerate(zip(frame.names, frame.arrays(), strict=True)):
        if np.ma.is_masked(column):
            raise TypeError(f"column {name!r} has a missing value; {UNPAD}")
        if column.size and column.dtype.kind not in "iu":
            remedy = UNPAD if column.dtype.kind == "f" else "pass only the columns of stones"
            raise TypeError(f"column {name!r} must be integers, not {column.dtype}; {remedy}")
        table[:, place] = checked_rows(np.asarray(column), np.ones(len(column), np.uint32)).values
    return _from_numpy(table)


def _from_arrow(lists: Any) -> Rows:
    import pyarrow as pa
    import pyarrow.compute as pc

    if not hasattr(lists.type, "value_field"):
        raise TypeError(f"an Arrow array of rows must have a list type, not {lists.type}")
    if lists.null_count:
        raise TypeError(f"row {pc.index(lists.is_null(), True)} is null")
    values, lengths = pc.list_flatten(lists), np.asarray(pc.list_value_length(lists))
    empty = checked_rows(np.empty(0, np.int8), lengths)
    if len(values) == 0:
        return empty
    if values.null_count:
        index = empty.row_holding(pc.index(values.is_null(), True).as_py())
        raise TypeError(f"row {index} holds a null; {UNPAD}")
    if not pa.types.is_integer(values.type):
        remedy = f"; {UNPAD}" if pa.types.is_floating(values.type) else ""
        raise TypeError(f"values must be integers, not {values.type}{remedy}")
    return checked_rows(np.asarray(values), lengths)
