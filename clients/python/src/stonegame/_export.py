"""Turns columns into the tables of Arrow, pandas and polars, none of which is a dependency."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._rows import split


@dataclass(frozen=True)
class Lists:
    """A list for each row: of records with these fields, or of numbers if the one name is empty."""

    fields: dict[str, NDArray[Any]]
    offsets: NDArray[np.int64]
    missing: NDArray[np.bool_]

    def tolist(self) -> list[Any]:
        columns = [column.tolist() for column in self.fields.values()]
        if "" not in self.fields:
            columns = [
                [dict(zip(self.fields, cells, strict=True)) for cells in zip(*columns, strict=True)]
            ]
        rows: list[Any] = split(columns[0], self.offsets)
        for row in np.flatnonzero(self.missing):
            rows[row] = None
        return rows


# An array of objects holds strings and None. A masked array may have missing values.
Column: TypeAlias = NDArray[Any] | Lists


def to_arrow(table: dict[str, Column]) -> Any:
    import pyarrow as pa

    def convert(column: Column) -> Any:
        if not isinstance(column, Lists):
            return pa.array(column, pa.string() if column.dtype == object else None)
        fields = [*map(pa.array, column.fields.values())]
        items = (
            fields[0]
            if "" in column.fields
            else pa.StructArray.from_arrays(fields, [*column.fields])
        )
        return pa.LargeListArray.from_arrays(column.offsets, items, mask=pa.array(column.missing))

    return pa.table({name: convert(column) for name, column in table.items()})


def to_pandas(table: dict[str, Column], index: Any) -> Any:
    import pandas as pd

    def convert(column: Column) -> Any:
        if isinstance(column, Lists):
            return np.fromiter(column.tolist(), object, len(column.missing))
        if isinstance(column, np.ma.MaskedArray):
            # pandas would turn these into floats, which round past 2^53.
            kind = pd.arrays.BooleanArray if column.dtype == bool else pd.arrays.IntegerArray
            return kind(column.data, np.ma.getmaskarray(column))
        return column

    return pd.DataFrame({name: convert(column) for name, column in table.items()}, index)


def to_polars(table: dict[str, Column]) -> Any:
    import polars as pl

    if find_spec("pyarrow"):
        return pl.from_arrow(to_arrow(table))

    def kind(column: NDArray[Any]) -> Any:
        return pl.String if column.dtype == object else pl.Series(np.empty(0, column.dtype)).dtype

    def convert(column: Column) -> Any:
        if not isinstance(column, Lists):
            return pl.Series(column.tolist(), dtype=kind(column))
        fields = {name: kind(field) for name, field in column.fields.items()}
        return pl.Series(column.tolist(), dtype=pl.List(fields.get("") or pl.Struct(fields)))

    return pl.DataFrame({name: convert(column) for name, column in table.items()})
