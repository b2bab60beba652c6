"""The data frames of pandas, polars and Arrow. Each of a frame's rows is a game."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Columns that change a game. Passing over one of them would answer another question.
_ARGUMENTS = {"variant", "played", "max_take", "initial_m"}
# What the command line takes for a row, unasked.
_ROW_NAMES = {"values", "piles", "nums", "stones", "stoneValue", "coins", "arr"}


@dataclass(frozen=True)
class Frame:
    names: list[str]
    height: int
    columns: list[Any]
    holds_lists: Callable[[Any], bool]
    # Gives a column's numbers in their own type, with the missing ones masked.
    to_numpy: Callable[[Any], NDArray[Any]]

    def arrays(self) -> Iterator[NDArray[Any]]:
        return map(self.to_numpy, self.columns)

    def column_of_rows(self) -> Any:
        """Its one column of lists, or None if each column is a stone. Refuses to guess."""
        named = list(zip(self.names, self.columns, strict=True))
        lists = [(name, column) for name, column in named if self.holds_lists(column)]
        if not lists:
            self._check_stones()
            return None
        name, column = lists[0]
        is_clear = len(lists) == 1 and name in _ROW_NAMES and not _ARGUMENTS & set(self.names)
        if len(self.names) > 1 and not is_clear:
            raise TypeError(
                f"the frame has the columns {self._listed()}; pass only what holds the stones,"
                f" such as frame[{name!r}], and any others as arguments"
            )
        return column

    def _check_stones(self) -> None:
        """Any other name may be that of an id or a label, which must not be played as a stone."""
        stems = [name.rstrip("0123456789") for name in self.names]
        numbers = [
            int(name[len(stem) :] or -1) for name, stem in zip(self.names, stems, strict=True)
        ]
        is_numbered = len(set(stems)) == 1 and all(a < b for a, b in pairwise([-1, *numbers]))
        if not (is_numbered or all(len(name) == 1 and name.isalpha() for name in self.names)):
            raise TypeError(
                f"the frame has the columns {self._listed()}, and they do not all look like stones,"
                " as s1, s2 or a, b do; select those that are, in order, and pass frame.to_numpy()"
            )

    def _listed(self) -> str:
        return ", ".join(map(repr, self.names[:8])) + (", ..." if len(self.names) > 8 else "")


def as_frame(thing: Any) -> Frame | None:
    if (pandas := sys.modules.get("pandas")) and isinstance(thing, pandas.DataFrame):
        columns = [column for _, column in thing.items()]
        return Frame(
            [*map(str, thing.columns)], len(thing), columns, _pandas_has_lists, _from_pandas
        )
    if (polars := sys.modules.get("polars")) and isinstance(thing, polars.DataFrame):
        return Frame(
            thing.columns,
            thing.height,
            thing.get_columns(),
            lambda column: isinstance(column.dtype, polars.List | polars.Array),
            lambda column: _masked(column.is_null().to_numpy(), column.drop_nulls().to_numpy()),
        )
    return None


def as_arrow(thing: Any) -> Any:
    """A pyarrow array, or a Frame for a table, from anything with Arrow's C interface."""
    is_stream = hasattr(thing, "__arrow_c_stream__")
    if not (is_stream or hasattr(thing, "__arrow_c_array__")):
        return None
    if find_spec("pyarrow") is None:
        if type(thing).__module__.startswith("polars"):
            return None
        raise ImportError(f"reading a {type(thing).__name__} needs pyarrow; pip install pyarrow")
    import pyarrow as pa

    if not isinstance(thing, pa.Array | pa.ChunkedArray):
        thing = pa.chunked_array(thing) if is_stream else pa.array(thing)
    if not pa.types.is_struct(thing.type):
        return thing
    frame = Frame(
        [field.name for field in thing.type],
        len(thing),
        thing.flatten(),
        lambda column: hasattr(column.type, "value_field"),
        lambda column: _masked(np.asarray(column.is_null()), np.asarray(column.drop_null())),
    )
    lists = frame.column_of_rows()
    return frame if lists is None else lists


def _pandas_has_lists(column: Any) -> bool:
    if hasattr(column.dtype, "pyarrow_dtype"):
        return hasattr(column.dtype.pyarrow_dtype, "value_field")
    first = column.dropna().head(1) if column.dtype == object else []
    return any(isinstance(cell, list | tuple | np.ndarray) for cell in first)


def _from_pandas(column: Any) -> NDArray[Any]:
    present = column.dropna()
    # A nullable type knows the NumPy type that holds it exactly.
    dtype = getattr(column.dtype, "numpy_dtype", None)
    return _masked(column.isna().to_numpy(), present.infer_objects().to_numpy(dtype))


def _masked(missing: NDArray[np.bool_], present: NDArray[Any]) -> NDArray[Any]:
    if not missing.any():
        return present
    column = np.zeros(len(missing), present.dtype if present.size else np.int8)
    column[~missing] = present
    return np.ma.MaskedArray(column, missing)
