"""Data frames in and out."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import stonegame
from harness import solve_command
from reference import assert_solved

III = "stone-game-iii"
WIDE = {"s1": [1, 5], "s2": [2, 1]}
LISTS = [[1, 2], [5, 1]]
PADDED = {"s1": [1, 2**40, None], "s2": [2, None, None], "s3": [None] * 3}


class OnlyArrow:
    """Has nothing but Arrow's C interface."""

    def __init__(self, name, data):
        setattr(self, name, getattr(data, name))


@pytest.mark.parametrize(
    "rows",
    [
        *(make(WIDE) for make in [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch]),
        *(make({"id": [7, 8], "piles": LISTS}) for make in [pd.DataFrame, pl.DataFrame, pa.table]),
        pd.DataFrame(LISTS),
        pd.DataFrame(LISTS, columns=["a", "b"]),
        pl.DataFrame({"anything": LISTS}),
        pd.DataFrame(WIDE, dtype="Int32"),
        pd.DataFrame(WIDE, dtype=object),
        pd.DataFrame(WIDE).astype({"s1": "uint64"}),
        pd.DataFrame(WIDE).convert_dtypes(dtype_backend="pyarrow"),
        pd.Series(LISTS),
        pd.Series([np.array(row) for row in LISTS]),
        pd.Series(LISTS, dtype=pd.ArrowDtype(pa.list_(pa.int8()))),
        pl.Series(LISTS),
        pl.Series(LISTS, dtype=pl.Array(pl.Int16, 2)),
        OnlyArrow("__arrow_c_stream__", pa.table(WIDE)),
        OnlyArrow("__arrow_c_array__", pa.array(LISTS)),
        dict(enumerate(LISTS)).values(),
    ],
    ids=lambda rows: type(rows).__name__,
)
def test_a_frames_rows_are_the_games(solver, rows):
    assert_solved(solver.solve_batch(III, rows), LISTS)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (pd.DataFrame({"id": [7, 8]} | WIDE), "do not all look like stones"),
        (pl.DataFrame(WIDE | {"score": [3, 6]}), "do not all look like stones"),
        (pd.DataFrame({"game_id": [7], "a": [1], "b": [2]}), "do not all look like stones"),
        (pa.table(pd.DataFrame({"a": [1, 2, 3]}, index=[7, 2, 9])), "do not all look like stones"),
        (pd.DataFrame({"s1": [1], "s10": [1], "s2": [2]}), "in order"),
        (pd.DataFrame(WIDE | {"line": LISTS}), "pass only what holds the stones"),
        (pa.table({"values": LISTS, "played": LISTS}), r"frame\['values'\]"),
        (pd.DataFrame({"values": LISTS, "max_take": [1, 1]}), "any others as arguments"),
        (pd.DataFrame({"a": [1], "b": ["x"]}), "column 'b' must be integers"),
        (pl.DataFrame(WIDE).lazy(), "cannot tell whether a LazyFrame"),
        (WIDE, "cannot tell whether a dict"),
        ({(1, 2)}, "cannot tell whether a set"),
        (pd.DataFrame(WIDE).groupby("s1"), "cannot tell whether"),
    ],
)
def test_what_may_not_be_rows_is_refused(solver, rows, message):
    with pytest.raises(TypeError, match=message):
        solver.solve_batch(III, rows)


@pytest.mark.parametrize(
    "padded",
    [
        pd.DataFrame(PADDED),
        pd.DataFrame(PADDED, dtype="Int64"),
        pd.DataFrame(PADDED, dtype=float).to_numpy(),
        pd.DataFrame(PADDED, dtype=float).to_numpy().tolist(),
        pl.DataFrame(PADDED),
        pa.table(PADDED),
        pl.Series([[1, 2, None], [2**40, None], []]),
        [pd.Series(row, dtype=float) for row in [[1, 2, None], [2**40], []]],
        pa.array([[1, 2, None], [2**40, None], []]),
        np.ma.masked_equal([[1, 2], [2**40, 0], [0, 0]], 0),
    ],
    ids=lambda rows: type(rows).__name__,
)
def test_the_error_for_padding_shows_a_remedy_that_works(solver, padded):
    with pytest.raises(TypeError, match=r"stonegame\.unpad\(rows\)"):
        solver.solve_batch(III, padded)
    assert_solved(solver.solve_batch(III, stonegame.unpad(padded)), [[1, 2], [2**40], []])


@pytest.mark.parametrize("form", [list, np.array])
def test_unpad_never_rounds_or_closes_a_gap(form):
    assert stonegame.unpad(form([[1, -1, 2, -1], [-1] * 4]), padding=-1).tolist() == [
        [1, -1, 2],
        [],
    ]
    for row, message in [
        ([1.5, 1], "not a whole"),
        ([2.0**53, 1], "exactly"),
        ([np.nan, 1], "before"),
    ]:
        with pytest.raises(ValueError, match=f"row 1.*{message}"):
            stonegame.unpad(form([[1, 1], row]))


def graded(solver, rows):
    flags = dict.fromkeys(["include_line", "include_moves", "include_losses"], True)
    return solver.solve_batch(III, rows, played=[[1], [1, 9], [1], [9]], allow_errors=True, **flags)


ROWS = [[1, 2, 3, 7], [1, 2, 3, 7], [2**53 + 1], [1]]


def test_tables_have_the_columns_and_values_of_the_command(solver):
    moves = [[1], [1, 9], [1], [9]]
    records = "".join(
        f'{{"values": {r}, "played": {m}}}\n' for r, m in zip(ROWS, moves, strict=True)
    )
    flags = ["--line", "--moves", "--grade"]
    header = solve_command(*flags, "--output-format", "csv", input=records).stdout.splitlines()[0]
    wanted = pl.read_ndjson(io.StringIO(solve_command(*flags, input=records).stdout)).to_dicts()
    for row in wanted:
        del row["id"]
        row["error"] = row["error"] and row["error"]["message"].split(": ", 1)[1]

    result = graded(solver, ROWS)
    assert ["id", *result.to_arrow().column_names] == header.split(",")
    assert result.to_arrow().to_pylist() == wanted
    assert result.to_polars().to_dicts() == wanted
    frame = result.to_pandas().astype(object)
    assert frame.where(frame.notna(), None).to_dict("records") == wanted


def test_pandas_gets_its_index_back(solver):
    frame = pd.DataFrame(WIDE, index=["b", "a"])
    assert frame.join(solver.solve_batch(III, frame).to_pandas())["first_score"].to_dict() == {
        "b": 3,
        "a": 6,
    }


def test_an_empty_batch_has_every_column(solver):
    result = solver.solve_batch(
        III, [], played=[], include_line=True, include_moves=True, include_losses=True
    )
    shapes = {table.shape for table in [result.to_arrow(), result.to_pandas(), result.to_polars()]}
    assert shapes == {(0, 12)}


def test_polars_needs_no_pyarrow():
    script = f"""
import sys
sys.modules["pyarrow"] = None
import polars as pl, stonegame
rows = pl.DataFrame({{"values": {ROWS}}})
flags = dict(include_line=True, include_moves=True, include_losses=True, allow_errors=True)
result = stonegame.solve_batch(1406, rows, played=[[1], [1, 9], [1], [9]], **flags)
print(result.to_polars().to_dicts())
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert printed.stdout == f"{graded(stonegame, ROWS).to_polars().to_dicts()}\n", printed.stderr
