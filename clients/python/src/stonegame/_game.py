"""One game and its solution, and their forms on the wire."""

import enum
import operator
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from ._errors import GameError, game_error
from ._rows import Row, read_row
from .v1 import solver_pb2 as pb

_VARIANTS = {
    name.removeprefix("VARIANT_").lower().replace("_", "-"): name
    for name, number in pb.Variant.items()
    if number != pb.VARIANT_UNSPECIFIED
}


class Verdict(enum.IntEnum):
    """Who ends with the higher score. FAILED marks a row of a batch that has no solution."""

    FAILED = pb.VERDICT_UNSPECIFIED
    FIRST_WINS = pb.VERDICT_FIRST_WINS
    SECOND_WINS = pb.VERDICT_SECOND_WINS
    TIE = pb.VERDICT_TIE


@dataclass(frozen=True, slots=True)
class Game:
    """One game of a stream. `id` comes back with its outcome; the rest is as in `Client.solve`."""

    variant: str
    values: Row
    _: KW_ONLY
    id: str = ""
    max_take: int | None = None
    initial_m: int | None = None
    played: Sequence[int] = ()
    include_line: bool = False
    include_moves: bool = False
    include_losses: bool = False


@dataclass(frozen=True, slots=True)
class MoveValue:
    """A legal move, the final margin that it leads to, and what it costs the mover."""

    move: int
    margin: int
    loss: int


@dataclass(frozen=True, slots=True)
class Solution:
    """How a game ends. `line`, `moves` and `losses` are empty unless they were asked for."""

    id: str
    answer: str
    verdict: Verdict
    first_score: int
    second_score: int
    margin: int
    line: tuple[int, ...]
    moves: tuple[MoveValue, ...]
    losses: tuple[int, ...]


def encode_variant(name: str) -> str:
    if name not in _VARIANTS:
        raise ValueError(f"unknown variant {name!r}; choose from {', '.join(_VARIANTS)}")
    return _VARIANTS[name]


def encode_rules(max_take: int | None, initial_m: int | None) -> pb.Rules:
    # On the wire zero means the default, so a caller's zero must not get there.
    return pb.Rules(
        max_take=None if max_take is None else _uint32("max_take", max_take, least=1),
        initial_m=None if initial_m is None else _uint32("initial_m", initial_m, least=1),
    )


def encode_game(game: Game) -> pb.SolveRequest:
    if not isinstance(game, Game):
        raise TypeError(f"expected a stonegame.Game, not {type(game).__name__}")
    return pb.SolveRequest(
        id=game.id,
        variant=encode_variant(game.variant),
        values=read_row(game.values),
        rules=encode_rules(game.max_take, game.initial_m),
        played=[_uint32("a played move", move, least=0) for move in game.played],
        include_line=game.include_line,
        include_moves=game.include_moves,
        include_losses=game.include_losses,
    )


def decode_outcome(response: pb.SolveResponse) -> Solution | GameError:
    if not response.HasField("solution"):
        return game_error(response.error, id=response.id)
    solution = response.solution
    return Solution(
        id=response.id,
        answer=solution.answer,
        verdict=Verdict(solution.verdict),
        first_score=solution.first_score,
        second_score=solution.second_score,
        margin=solution.margin,
        line=tuple(solution.line),
        moves=tuple(MoveValue(m.move, m.margin, m.loss) for m in solution.moves),
        losses=tuple(solution.losses),
    )


def _uint32(name: str, value: int, *, least: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not least <= number < 2**32:
        raise ValueError(f"{name} must be from {least} to {2**32 - 1}, not {number}")
    return number
