"""Reads played moves, which may come from a program that gets them wrong.

A move that is no 32-bit number cannot reach a solver. It is replaced by one that is never legal, so
the solver still grades the moves before it, and fails that game alone.
"""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._errors import GameError, MoveOfWrongType, MoveOutOfRange
from ._rows import Rows, is_row_type, plain_array
from ._tables import read_rows, rows_one_by_one

_NEVER_LEGAL = 2**32 - 1


@dataclass(frozen=True, slots=True)
class BadMove:
    place: int
    shown: str
    kind: type[GameError]
    problem: str

    def restore(self, error: GameError) -> GameError:
        """Words the solver's error for the move as it was given, if the game got that far."""
        stand_in = f"played[{self.place}] = {_NEVER_LEGAL} is illegal: "
        if not error.message.startswith(stand_in):
            return error
        advice = error.message.removeprefix(stand_in)
        message = f"played[{self.place}] = {self.shown} is illegal: {self.problem}; {advice}"
        return self.kind(error.code, message, error.id, error.index, self.place, error.losses)


def read_moves(played: Any) -> tuple[list[int], BadMove | None]:
    """The moves up to the first bad one, and its stand-in."""
    if not (is_row_type(type(played)) or hasattr(played, "__next__")):
        problem = "played must be a sequence of moves"
        return [_NEVER_LEGAL], BadMove(0, f"{played!r:.40}", MoveOfWrongType, problem)
    moves: list[int] = []
    for place, move in enumerate(played.tolist() if isinstance(played, np.ndarray) else played):
        try:
            number = operator.index(move)
        except TypeError:
            bad = BadMove(
                place, f"{move!r:.40}", MoveOfWrongType, "a played move must be an integer"
            )
            return [*moves, _NEVER_LEGAL], bad
        if not 0 <= number <= _NEVER_LEGAL:
            # Python refuses to print an integer of thousands of digits.
            shown = str(number) if number.bit_length() < 128 else "a huge number"
            problem = f"a played move must be from 0 to {_NEVER_LEGAL}"
            return [*moves, _NEVER_LEGAL], BadMove(place, shown, MoveOutOfRange, problem)
        moves.append(number)
    return moves, None


def read_played(played: Any, count: int) -> tuple[Rows, dict[int, BadMove]]:
    """The moves of `count` rows as 32-bit numbers, and the rows that have a bad one."""
    played = list(played) if hasattr(played, "__next__") else played
    bad_moves: dict[int, BadMove] = {}
    try:
        rows: Rows | None = read_rows(played)
    except (TypeError, OverflowError):
        rows = None
    if (
        rows is None
        or not 0 <= rows.values.min(initial=0) <= int(rows.values.max(initial=0)) <= _NEVER_LEGAL
    ):
        each = rows_one_by_one(played) if rows is None else rows.tolist()
        if each and all(isinstance(row, int | np.integer) for row in each):
            raise TypeError("played must have a list of moves for each row, not one list for all")
        read = [read_moves(row) for row in each]
        bad_moves = {row: bad for row, (_, bad) in enumerate(read) if bad}
        rows = read_rows([moves for moves, _ in read])
    if len(rows) != count:
        raise ValueError(f"there are {count} rows, but played has moves for {len(rows)}")
    return Rows(plain_array(rows.values, np.uint32), rows.lengths), bad_moves
