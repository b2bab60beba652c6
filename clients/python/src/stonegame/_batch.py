"""Cuts rows into requests, and gathers the replies into arrays."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import grpc
import numpy as np
from numpy.typing import NDArray

from ._errors import CallError, GameError, game_error
from ._game import Verdict
from ._rows import Integers, Rows
from .v1 import solver_pb2 as pb

# Requests are cut as if nothing could be narrowed, so most come to an eighth or a quarter of this.
_REQUEST_BYTES = 4 << 20
_MOST_VALUE_BYTES = 8
_MOST_LENGTH_BYTES = 5
_MOST_HEADER_BYTES = 64

_NARROW_TYPES = {"<i1": pb.VALUE_TYPE_INT8, "<i2": pb.VALUE_TYPE_INT16, "<i4": pb.VALUE_TYPE_INT32}


@dataclass(frozen=True, eq=False)
class BatchResult:
    """An entry for each row, in order. `errors` maps the index of each failed row to its error.

    Under `allow_errors` the scores are masked arrays, and a failed row's are masked.
    """

    verdicts: NDArray[np.int8]
    first_scores: NDArray[np.int64]
    second_scores: NDArray[np.int64]
    errors: dict[int, GameError]

    def __len__(self) -> int:
        return len(self.verdicts)


def split(rows: Rows, max_message_bytes: int) -> Iterator[range]:
    """Yields runs of rows that each fit a request. A row that may not fit gets a run to itself."""
    budget = min(_REQUEST_BYTES, max_message_bytes - _MOST_HEADER_BYTES)

    def bytes_before(row: int) -> int:
        return int(rows.offsets[row]) * _MOST_VALUE_BYTES + row * _MOST_LENGTH_BYTES

    start, boundaries = 0, range(len(rows) + 1)
    while start < len(rows):
        fitting = bisect_right(boundaries, bytes_before(start) + budget, key=bytes_before) - 1
        stop = max(fitting, start + 1)
        yield range(start, stop)
        start = stop


def encode_run(rows: Rows, run: range, variant: str, rules: pb.Rules) -> bytes:
    offsets = rows.offsets[run.start : run.stop + 1]
    return pb.SolveBatchRequest(
        variant=variant,
        rules=rules,
        lengths=np.diff(offsets).tolist(),
        raw_values=_narrowest(rows.values[offsets[0] : offsets[-1]]),
    ).SerializeToString()


def _narrowest(values: Integers) -> pb.RawValues:
    least, most = (int(values.min()), int(values.max())) if values.size else (0, 0)
    for dtype, value_type in _NARROW_TYPES.items():
        bounds = np.iinfo(dtype)
        if bounds.min <= least and most <= bounds.max:
            return pb.RawValues(type=value_type, data=values.astype(dtype, copy=False).tobytes())
    return pb.RawValues(type=pb.VALUE_TYPE_INT64, data=values.astype("<i8", copy=False).tobytes())


class Gatherer:
    """The results so far. Threads may fill different runs at once, and fill a run again."""

    def __init__(self, count: int) -> None:
        self._verdicts = np.full(count, Verdict.FAILED, np.int8)
        self._first_scores = np.zeros(count, np.int64)
        self._second_scores = np.zeros(count, np.int64)

    def fill(self, run: range, parts: Iterable[pb.SolveBatchResponse]) -> dict[int, GameError]:
        """Stores the reply to one request, and returns the errors in it."""
        errors, start = {}, run.start
        for part in parts:
            stop = start + len(part.verdicts)
            self._verdicts[start:stop] = part.verdicts
            self._first_scores[start:stop] = part.first_scores
            self._second_scores[start:stop] = part.second_scores
            for failure in part.errors:
                index = run.start + failure.index
                errors[index] = game_error(failure.error, index=index)
            start = stop
        if start != run.stop:
            problem = f"the reply covers {start - run.start} of {len(run)} rows"
            raise CallError(grpc.StatusCode.INTERNAL, problem)
        return errors

    def finish(self, errors: dict[int, GameError], *, masked: bool) -> BatchResult:
        first, second = self._first_scores, self._second_scores
        if masked:
            first = np.ma.MaskedArray(first, self._verdicts == Verdict.FAILED)
            second = np.ma.MaskedArray(second, self._verdicts == Verdict.FAILED)
        return BatchResult(self._verdicts, first, second, errors)
