"""The data frames of pandas, polars and Arrow, and NumPy's records, behind one interface."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import Roles, find_roles, setting_named
from ._text_list import is_list_of_numbers


@dataclass(frozen=True)
class Frame:
    names: list[str]
    height: int
    columns: list[Any]
    # Gives a column's numbers in their own type, with the missing ones masked.
    to_numpy: Callable[[Any], NDArray[Any]]

    def part(self, places: range) -> "Frame":
        run = slice(places.start, places.stop)
        return replace(self, names=self.names[run], columns=self.columns[run])

    def roles(self, column: str | None = None, columns: str | None = None) -> Roles:
        """The columns' roles by their names. Raises if the cells make the row ambiguous."""
        roles = find_roles(self.names, column, columns)
        for place in roles.list_candidates:
            if _has_a_list_of_numbers(self.columns[place]):
                candidate = self.names[place]
                run = f"{self.names[roles.row[0]]}:{self.names[roles.row[-1]]}"
                raise TypeError(
                    f"the frame has the columns {run!r} and {candidate!r}, and either may hold the"
                    f" stones. Give solve_table column={candidate!r} or columns={run!r}"
                )
        return roles

    def rows_alone(self) -> Any:
        """Its column of lists, or a Frame of its columns of stones."""
        if not self.names:
            return self
        roles = self.roles()
        if roles.settings:
            name = self.names[min(roles.settings.values())]
            raise TypeError(
                f"the frame's column {name!r} changes its games; solve_table obeys it, and"
                " solve_batch takes only the rows"
            )
        column = self.columns[roles.row.start]
        return column if roles.is_list and not holds_numbers(column) else self.part(roles.row)


def is_from(thing: Any, library: str, name: str) -> bool:
    # Whoever holds such a thing has imported its library, so that need not be a dependency.
    return isinstance(thing, getattr(sys.modules.get(library), name, ()))


def is_record(row: Any) -> bool:
    """Whether it is a row with names, as from `itertuples()` or `to_records()`."""
    return isinstance(row, np.void) or (isinstance(row, tuple) and hasattr(row, "_fields"))


def as_record(row: Any) -> Frame | None:
    """A frame of one row. A Series counts if its labels name a row, as in `iterrows()`."""
    if is_from(row, "pandas", "Series") and row.index.inferred_type in ("string", "mixed-integer"):
        names = [*map(str, row.index)]
        with suppress(TypeError):
            find_roles(names)
            return Frame(names, 1, [[cell] for cell in row], _from_cells)
    return as_frame([row]) if is_record(row) else None


def as_frame(thing: Any) -> Frame | None:
    if is_from(thing, "pandas", "DataFrame"):
        return _of_pandas(thing)
    if is_from(thing, "polars", "DataFrame"):
        return Frame(thing.columns, thing.height, thing.get_columns(), _from_polars)
    if isinstance(thing, np.ndarray) and (names := thing.dtype.names):
        return Frame([*names], len(thing), [thing[name] for name in names], _from_cells)
    if type(thing) is list and thing and is_record(thing[0]):
        names = getattr(thing[0], "_fields", None) or thing[0].dtype.names
        if any(name.startswith("_") and name[1:].isdigit() for name in names):
            raise TypeError(
                "itertuples() has dropped some columns' names, so their stones cannot be told from"
                " an id or a rule; pass the frame itself, or frame.to_numpy()"
            )
        columns = [[*cells] for cells in zip(*thing, strict=True)]
        return Frame([*names], len(thing), columns, _from_cells)
    if not is_from(thing, "polars", "Series") and not is_from(thing, "pandas", "Series"):
        table = as_arrow(thing)
        if table is not None and sys.modules["pyarrow"].types.is_struct(table.type):
            names = [field.name for field in table.type]
            return Frame(names, len(table), table.flatten(), _from_arrow)
    return None


def _of_pandas(table: Any) -> Frame:
    """A level of the index that changes the games counts as a column."""
    for level in table.columns.names:
        if setting_named(str(level)):
            raise TypeError(
                f"the frame's columns have the level {level!r}, but a game is a row of the frame;"
                f" move it there with frame.stack({level!r})"
            )
    names = [*map(_name_of_label, table.columns)]
    columns = [column for _, column in table.items()]
    for place, level in enumerate(table.index.names):
        if setting_named(str(level)):
            cells = table.index.get_level_values(place).to_series()
            # `set_index(..., drop=False)` leaves the same cells in both places.
            if not (level in names and cells.array.equals(columns[names.index(level)].array)):
                names.append(str(level))
                columns.append(cells)
    return Frame(names, len(table), columns, _from_pandas)


def _name_of_label(label: Any) -> str:
    """A column of a MultiIndex is named by its only part, or by the part that is a setting."""
    if not isinstance(label, tuple):
        return str(label)
    # `read_csv` fills the empty parts with `Unnamed: 2_level_1`.
    parts = [part for part in map(str, label) if part and not part.startswith("Unnamed: ")]
    if len(parts) == 2 and setting_named(parts[0]) == "rules":
        return ".".join(parts)
    settings = [part for part in parts if setting_named(part)]
    if settings:
        return settings[-1]
    return parts[0] if len(parts) == 1 else str(label)


def as_arrow(thing: Any) -> Any:
    """A pyarrow array, from anything with Arrow's C interface. A table's has a struct a row."""
    is_stream = hasattr(thing, "__arrow_c_stream__")
    if not (is_stream or hasattr(thing, "__arrow_c_array__")):
        return None
    if find_spec("pyarrow") is None:
        if type(thing).__module__.startswith("polars"):
            return None
        raise ImportError(f"reading a {type(thing).__name__} needs pyarrow; pip install pyarrow")
    import pyarrow as pa

    if isinstance(thing, pa.Array | pa.ChunkedArray):
        return thing
    if is_from(thing, "polars", "Series"):
        return None if _has_128_bits(thing) else thing.to_arrow()
    if not is_stream:
        return pa.array(thing)
    if int(pa.__version__.split(".")[0]) >= 16:
        return pa.chunked_array(thing)
    # Older versions read a stream only as a table.
    table = pa.table(thing)
    batches = [batch.to_struct_array() for batch in table.to_batches()]
    return pa.chunked_array(batches, pa.struct(list(table.schema)))


def _has_128_bits(series: Any) -> bool:
    """Neither NumPy nor Arrow has such integers."""
    return "Int128" in str(series.dtype)


def as_list(items: Any) -> list[Any]:
    """A list or a column as objects. Floats keep their type, which says how exact they are."""
    kind = str(getattr(getattr(items, "type", None), "value_type", ""))
    if kind in ("float", "halffloat"):
        return [np.asarray(row.values) if row.is_valid else None for row in items]
    if "float" in str(getattr(items, "dtype", "")).lower() or getattr(items, "typecode", "") == "f":
        return list(np.asarray(items)) if not np.ma.isMaskedArray(items) else list(items)
    if is_from(items, "polars", "Series"):
        return list(items.to_list())
    each: list[Any] = items.to_pylist() if hasattr(items, "to_pylist") else list(items)
    return each


def holds_numbers(column: Any) -> bool:
    if isinstance(column, list) or getattr(column, "dtype", None) == np.dtype(object):
        return isinstance(next(iter(column), None), int | np.integer)
    own = getattr(column, "dtype", None) or column.type
    kind = str(own.categories.dtype if is_from(own, "pandas", "CategoricalDtype") else own).lower()
    kind = kind.removeprefix("dictionary<values=").removeprefix("half")
    return kind.startswith(("int", "uint", "float", "double")) and getattr(column, "ndim", 1) == 1


def _has_a_list_of_numbers(column: Any) -> bool:
    def is_list(cell: Any) -> bool:
        if isinstance(cell, list | tuple | np.ndarray):
            return len(cell) > 0 and np.issubdtype(type(cell[0]), np.number)
        return isinstance(cell, str) and is_list_of_numbers(cell)

    return not holds_numbers(column) and any(map(is_list, as_list(column)))


def _from_pandas(column: Any) -> NDArray[Any]:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        return np.asarray(column)
    present = column.dropna()
    # A nullable type knows the NumPy type that holds it exactly.
    dtype = getattr(column.dtype, "numpy_dtype", None)
    return _masked(column.isna().to_numpy(), present.infer_objects().to_numpy(dtype))


def _from_polars(column: Any) -> NDArray[Any]:
    if _has_128_bits(column):
        narrow = column.cast(sys.modules["polars"].Int64, strict=False)
        if narrow.null_count() > column.null_count():
            row = (narrow.is_null() & column.is_not_null()).arg_max()
            raise OverflowError(f"row {row}: {column[row]} does not fit a signed 64-bit integer")
        column = narrow
    return _masked(column.is_null().to_numpy(), column.drop_nulls().to_numpy())


def _from_arrow(column: Any) -> NDArray[Any]:
    return _masked(np.asarray(column.is_null()), np.asarray(column.drop_null()))


def _from_cells(column: Any) -> NDArray[Any]:
    return np.asarray(column)


def _masked(missing: NDArray[np.bool_], present: NDArray[Any]) -> NDArray[Any]:
    if not missing.any():
        return present
    column = np.zeros(len(missing), present.dtype if present.size else np.int8)
    column[~missing] = present
    return np.ma.MaskedArray(column, missing)
