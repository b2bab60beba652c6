"""Reads played moves, which may come from a program that gets them wrong.

A move that is no 32-bit number cannot reach a solver. It is replaced by one that is never legal, so
the solver still grades the moves before it, and fails that game alone.
"""

import operator
import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._errors import GameError
from ._frames import Frame, as_list
from ._padding import is_missing
from ._rows import Rows, plain_array
from ._tables import as_table, pandas_index, read_rows

_NEVER_LEGAL = 2**32 - 1
# A number, a shorthand or words, which the solver reads as one move even without quotes.
_PLAINLY_ONE_MOVE = re.compile(r"[\w+-]+|[A-Za-z]{2}[\w ()-]*", re.ASCII)


@dataclass(frozen=True, slots=True)
class BadMove:
    place: int
    shown: str
    problem: str

    def restore(self, error: GameError) -> GameError:
        """Words the solver's error for the move as it was given, if the game got that far."""
        stand_in = f"played[{self.place}] = {_NEVER_LEGAL} is illegal: "
        if not error.message.startswith(stand_in):
            return error
        advice = error.message.removeprefix(stand_in)
        message = f"played[{self.place}] = {self.shown} is illegal: {self.problem}; {advice}"
        return GameError(
            error.code, message, error.id, error.index, error.illegal_index, error.losses
        )


def read_moves(played: Any) -> tuple[list[int] | str, BadMove | None]:
    """The moves up to the first bad one, and its stand-in. With a word among them, all as text."""
    if isinstance(played, str):
        return _encodable(played) or [], None
    if is_missing(played) or (type(played) is tuple and not played):
        return [], None
    if (
        not isinstance(played, Iterable)
        or isinstance(played, Set | Mapping)
        or hasattr(played, "columns")
    ):
        problem = "played must be a sequence of moves"
        return [_NEVER_LEGAL], BadMove(0, f"{played!r:.40}", problem)
    moves: list[int] = []
    # `tolist` would make integers of times and flags.
    if isinstance(played, np.ndarray) and played.dtype.kind not in "mMb":
        played = played.tolist()
    given = [getattr(move, "words", move) for move in played]
    for place, move in enumerate(given):
        if isinstance(move, str):
            return typed_moves(given), None
        try:
            number = operator.index(move)
        except TypeError:
            bad = BadMove(place, f"{move!r:.40}", "a played move must be an integer")
            return [*moves, _NEVER_LEGAL], bad
        if not 0 <= number <= _NEVER_LEGAL:
            # Python refuses to print an integer of thousands of digits.
            shown = str(number) if number.bit_length() < 128 else "a huge number"
            problem = f"a played move must be from 0 to {_NEVER_LEGAL}"
            return [*moves, _NEVER_LEGAL], BadMove(place, shown, problem)
        moves.append(number)
    return moves, None


def typed_moves(played: Any) -> str:
    """Text as it is, and any list as text."""
    if isinstance(played, str):
        return _encodable(played)
    return "" if played is None else ",".join(map(_as_text, played))


def _as_text(move: Any) -> str:
    """Quoted if it could be read as several moves, and cut at a length no legal move nears."""
    is_huge = isinstance(move, int) and move.bit_length() >= 128
    given = "a huge number" if is_huge else str(getattr(move, "words", move))
    text = _encodable(" ".join(given.split())[:100])
    return text if _PLAINLY_ONE_MOVE.fullmatch(text) else '"' + text.replace('"', "'") + '"'


def _encodable(text: str) -> str:
    """A lone surrogate becomes a question mark."""
    return text.encode(errors="replace").decode()


def read_played(played: Any, games: Rows) -> tuple[Rows, dict[int, BadMove | str]]:
    """The moves of each game as 32-bit numbers, and the games that have a bad one or words."""
    if hasattr(played, "__next__"):
        played = list(played)
    index = played.index if isinstance(played, Rows) else pandas_index(played)
    if not (index is None or games.index is None or index.equals(games.index)):
        raise ValueError("played has another pandas index than the rows; align the two first")
    odd_moves: dict[int, BadMove | str] = {}
    try:
        rows = read_rows(played)
        least, most = int(rows.values.min(initial=0)), int(rows.values.max(initial=0))
        each = None if least >= 0 and most <= _NEVER_LEGAL else rows.tolist()
    except (TypeError, ValueError, OverflowError):
        table = as_table(played)
        if _is_wrong_as_a_whole(table):
            raise
        each = as_list(table)
    if each is not None:
        if all(isinstance(row, int | np.integer) for row in each):
            raise TypeError("played must have a list of moves for each row, not one list for all")
        rows, odd_moves = _read_row_by_row(each)
    if len(rows) != len(games):
        raise ValueError(f"there are {len(games)} rows, but played has moves for {len(rows)}")
    return Rows(plain_array(rows.values, np.uint32), rows.lengths), odd_moves


def _read_row_by_row(played: list[Any]) -> tuple[Rows, dict[int, BadMove | str]]:
    """The slow path of `read_played`. A row whose moves are text gets no numbers."""
    read = [read_moves(row) for row in played]
    odd_moves: dict[int, BadMove | str] = {row: bad for row, (_, bad) in enumerate(read) if bad}
    odd_moves |= {row: text for row, (text, _) in enumerate(read) if isinstance(text, str)}
    return read_rows([[] if isinstance(moves, str) else moves for moves, _ in read]), odd_moves


def _is_wrong_as_a_whole(table: Any) -> bool:
    """Padding, or a type that makes every move a float, is no fault of the one who moved."""
    if isinstance(table, list):
        return any(
            isinstance(row, np.ndarray) and row.size and row.dtype.kind == "f" for row in table
        )
    if isinstance(table, Frame):
        return True
    if isinstance(table, np.ndarray):
        return bool(table.dtype.kind != "U")
    kind = str(getattr(table.type, "value_type", table.type))
    is_list_of_integers = kind.startswith(("int", "uint", "null")) and kind != str(table.type)
    return "string" not in kind and not is_list_of_integers
