"""Rows of different lengths, from a table that pads them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._frames import Frame
from ._rows import Rows, checked_rows, is_row_type
from ._tables import as_list, as_table, pandas_index, read_rows


def unpad(table: Any, padding: int | None = None) -> Rows:
    """Drops the NaN, null or masked cells at the end of each row, and those that equal `padding`.

    It takes what `solve_batch` takes. Floats must be whole, and small enough to be surely exact.
    """
    source = table.tolist() if isinstance(table, Rows) else as_table(table)
    if isinstance(source, np.ndarray) and source.ndim == 2:
        rows = _from_columns(list(source.T), len(source), padding)
    elif isinstance(source, Frame):
        rows = _from_columns(list(source.arrays()), source.height, padding)
    else:
        each = as_list(source)
        rows = read_rows([_trimmed(row, index, padding) for index, row in enumerate(each)])
    return Rows(rows.values, rows.lengths, pandas_index(table))


def _from_columns(columns: list[NDArray[Any]], height: int, padding: int | None) -> Rows:
    values = np.zeros((height, len(columns)), np.int64)
    missing = np.zeros(values.shape, bool)
    for place, column in enumerate(columns):
        numbers, missing[:, place] = np.ma.getdata(column), np.ma.getmaskarray(column)
        if numbers.dtype.kind not in "iuf":
            raise TypeError(f"column {place} must be numbers, not {numbers.dtype}")
        missing[:, place] |= numbers != numbers
        numbers = np.where(missing[:, place], np.zeros(1, numbers.dtype), numbers)
        if numbers.dtype.kind == "f":
            is_exact = (numbers == np.trunc(numbers)) & (abs(numbers) < _exact_below(numbers.dtype))
            if not is_exact.all():
                raise _inexact(int(is_exact.argmin()), numbers[is_exact.argmin()])
            numbers = numbers.astype(np.int64)
        values[:, place] = checked_rows(numbers, np.ones(height, np.uint32)).values

    is_filler = missing if padding is None else missing | (values == padding)
    kept = ~np.logical_and.accumulate(is_filler[:, ::-1], axis=1)[:, ::-1]
    if (gaps := (kept & missing).any(axis=1)).any():
        raise _gap(int(gaps.argmax()))
    return checked_rows(values[kept], kept.sum(axis=1))


def _trimmed(row: Any, index: int, padding: int | None) -> Any:
    if not is_row_type(type(row)):
        return row  # Reading it gives the error.
    cells = as_list(row)
    while cells and (_is_missing(cells[-1]) or cells[-1] == padding):
        cells.pop()
    for place, cell in enumerate(cells):
        if _is_missing(cell):
            raise _gap(index)
        if isinstance(cell, float | np.floating):
            if not (abs(float(cell)) < _exact_below(type(cell)) and cell == int(cell)):
                raise _inexact(index, cell)
            cells[place] = int(cell)
    return cells


def _is_missing(cell: Any) -> bool:
    is_null = cell is None or cell is np.ma.masked or type(cell).__name__ == "NAType"
    return is_null or (isinstance(cell, float | np.floating) and bool(cell != cell))


def _exact_below(kind: Any) -> int:
    return 1 << min(np.finfo(kind).nmant + 1, 63)


def _inexact(row: int, value: Any) -> ValueError:
    return ValueError(f"row {row}: {value} is not a whole number that its type holds exactly")


def _gap(row: int) -> ValueError:
    return ValueError(f"row {row} has a missing value before its last stone")
