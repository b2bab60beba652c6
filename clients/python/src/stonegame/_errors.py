"""The two ways to fail: one game, or a whole call."""

import grpc

from .v1 import solver_pb2 as pb

# Solving has no side effects, so any call may be repeated. The last three are how a proxy
# reports a replica that it has lost.
_TRANSIENT = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
}


class GameError(Exception):
    """One game has no solution.

    `code` is the schema's ErrorCode without its prefix, such as "OVERFLOW". `id` is the game's
    label in a stream, and `index` is its row in a batch.
    """

    def __init__(self, code: str, message: str, id: str = "", index: int | None = None) -> None:
        super().__init__(code, message, id, index)  # Pickling rebuilds it from these.
        self.code = code
        self.message = message
        self.id = id
        self.index = index

    def __str__(self) -> str:
        row = "" if self.index is None else f"row {self.index}: "
        return f"{row}{self.code}: {self.message}"


class CallError(Exception):
    """A call to the server failed with the gRPC status `code`."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code.name}: {self.message}"


def game_error(error: pb.Error, *, id: str = "", index: int | None = None) -> GameError:
    # A newer server may send a code that this schema lacks.
    name = pb.ErrorCode.Name(error.code) if error.code in pb.ErrorCode.values() else "UNSPECIFIED"
    return GameError(name.removeprefix("ERROR_CODE_"), error.message, id, index)


def is_transient(error: CallError) -> bool:
    return error.code in _TRANSIENT


def too_large(request: bytes, limit: int, *, id: str = "", index: int | None = None) -> GameError:
    """Clients check this themselves: the server would end the whole call."""
    problem = f"the row takes {len(request)} bytes, and the server's --max-message-size is {limit}"
    return GameError("TOO_LARGE", problem, id, index)
