"""The two ways to fail: one game, or a whole call."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import grpc


class GameError(Exception):
    """One game has no solution.

    `code` is the schema's ErrorCode without its prefix, such as "OVERFLOW". `id` is the game's
    label in a stream, and `index` is its row in a batch. For an illegal move, `illegal_index` is
    its place in `played`, and under `include_losses` the moves before it have their `losses`.
    """

    def __init__(
        self,
        code: str,
        message: str,
        id: str = "",
        index: int | None = None,
        illegal_index: int | None = None,
        losses: Iterable[int] = (),
    ) -> None:
        super().__init__(code, message, id, index)  # Pickling rebuilds it from these.
        self.code = code
        self.message = message
        self.id = id
        self.index = index
        self.illegal_index = illegal_index
        self.losses = tuple(losses)

    def at(self, index: int) -> "GameError":
        return GameError(self.code, self.message, self.id, index, self.illegal_index, self.losses)

    def __str__(self) -> str:
        row = "" if self.index is None else f"row {self.index}: "
        return f"{row}{self.code}: {self.message}"


class UnknownVariant(ValueError):
    pass


def row_error(fault: Exception, index: int | None = None, id: str = "") -> GameError:
    """What becomes of an exception that fails one game alone."""
    if isinstance(fault, GameError):
        return GameError(fault.code, fault.message, id, index)
    codes = {UnknownVariant: "UNKNOWN_VARIANT", OverflowError: "OVERFLOW"}
    # The error has the row in `index`, so "row 3: x" becomes "x", and "row 3 is" "the row is".
    message = re.sub(r"^row [0-9]+(: )?", lambda row: "" if row[1] else "the row", str(fault))
    return GameError(codes.get(type(fault), "INVALID_INPUT"), message, id, index)


def native_game_error(failure: Exception) -> GameError:
    """The extension's `Failure` as a GameError that names no row."""
    code, message, illegal_index, _ = failure.args
    return GameError(code, message, illegal_index=illegal_index)


class CallError(Exception):
    """A whole call failed with the gRPC status `code`."""

    def __init__(self, code: "grpc.StatusCode", message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code.name}: {self.message}"


def call_error(code: str, message: str) -> CallError:
    """Loads grpcio only now, for the sake of its status codes."""
    import grpc

    return CallError(grpc.StatusCode[code], message)
