"""Gathers SolveBatch replies into arrays."""

from collections.abc import Iterable
from dataclasses import dataclass

import grpc
import numpy as np
from numpy.typing import NDArray

from ._errors import CallError, GameError, game_error
from ._game import Verdict
from .v1 import solver_pb2 as pb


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
