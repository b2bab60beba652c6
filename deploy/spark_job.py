"""Solves the rows in a Parquet list column, and writes the table back with the results.

spark-submit deploy/spark_job.py INPUT OUTPUT --server HOST:PORT --variant stone-game-iii
"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import grpc
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession
from pyspark.sql.types import ArrayType, IntegralType, LongType, StringType, StructField, StructType

import stonegame

RESULT_FIELDS = [
    StructField("verdict", StringType()),
    StructField("first_score", LongType()),
    StructField("second_score", LongType()),
    StructField("error", StringType()),
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", help="the Parquet table to read")
    parser.add_argument("output", help="the Parquet table to write; it must not exist")
    parser.add_argument("--server", required=True, metavar="HOST:PORT")
    parser.add_argument("--variant", required=True, help="such as stone-game-iii")
    parser.add_argument("--column", default="values", help="the list column (default: values)")
    parser.add_argument("--max-take", type=int)
    parser.add_argument("--initial-m", type=int)
    # Each worker reads these itself, which keeps the token out of Spark's plans and logs.
    parser.add_argument("--token-file", type=Path, help="a path on the driver and every executor")
    parser.add_argument("--tls-ca", type=Path, help="a PEM authority, at such a path too")
    return parser.parse_args()


def connect(args: argparse.Namespace) -> stonegame.Client:
    return stonegame.Client(
        args.server,
        tls=grpc.ssl_channel_credentials(args.tls_ca.read_bytes()) if args.tls_ca else False,
        token=args.token_file.read_text() if args.token_file else None,
        # Each task makes a new client, so its first call too may meet a restart.
        retry_for=30,
    )


def solve(client: stonegame.Client, args: argparse.Namespace, rows: pa.Array) -> list[pa.Array]:
    """Returns the columns of RESULT_FIELDS. A row with a null gets an error, like a failed game."""
    has_null = rows.is_null().to_numpy(zero_copy_only=False)
    if rows.values.null_count:
        rows = rows.fill_null([])
        has_null[pc.list_parent_indices(rows).filter(rows.flatten().is_null()).to_numpy()] = True
    if has_null.any():
        rows = pc.if_else(has_null, pa.scalar([], rows.type), rows)

    result = client.solve_batch(
        args.variant, rows, max_take=args.max_take, initial_m=args.initial_m, allow_errors=True
    )
    failed = has_null | (result.verdicts == stonegame.Verdict.FAILED)
    verdict_names = pa.array([verdict.name for verdict in sorted(stonegame.Verdict)])
    errors = np.full(len(rows), None)
    errors[has_null] = "NULL: the row is null or holds a null"
    for index, error in result.errors.items():
        errors[index] = f"{error.code}: {error.message}"
    return [
        verdict_names.take(pa.array(result.verdicts, mask=failed)),
        pa.array(np.asarray(result.first_scores), mask=failed),
        pa.array(np.asarray(result.second_scores), mask=failed),
        pa.array(errors, pa.string()),
    ]


def solve_partition(
    args: argparse.Namespace, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    with connect(args) as client:
        for batch in batches:
            results = solve(client, args, batch.column(args.column))
            for field, column in zip(RESULT_FIELDS, results, strict=True):
                batch = batch.append_column(field.name, column)
            yield batch


def check_schema(schema: StructType, column: str) -> None:
    if column not in schema.names:
        raise SystemExit(f"no column {column!r}; set --column to one of {', '.join(schema.names)}")
    kind = schema[column].dataType
    if not (isinstance(kind, ArrayType) and isinstance(kind.elementType, IntegralType)):
        raise SystemExit(f"column {column!r} must be lists of integers, not {kind.simpleString()}")
    for name in schema.names:
        if any(name.lower() == field.name for field in RESULT_FIELDS):
            raise SystemExit(f"the input already has a column {name!r}; rename it")


def check_server(args: argparse.Namespace) -> None:
    """Reports a wrong address, token, variant or rule once, and not from every task."""
    try:
        with connect(args) as client:
            client.solve(args.variant, [], max_take=args.max_take, initial_m=args.initial_m)
    except (OSError, ValueError, stonegame.CallError, stonegame.GameError) as error:
        raise SystemExit(str(error)) from None


def main() -> None:
    args = parse_arguments()
    check_server(args)
    with SparkSession.builder.appName("stonegame").getOrCreate() as spark:
        games = spark.read.parquet(args.input)
        check_schema(games.schema, args.column)
        schema = StructType(games.schema.fields + RESULT_FIELDS)
        games.mapInArrow(partial(solve_partition, args), schema).write.parquet(args.output)


if __name__ == "__main__":
    main()
