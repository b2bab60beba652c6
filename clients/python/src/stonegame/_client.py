"""The connection to a server, and the three ways to solve."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import grpc

from ._calls import Calls
from ._errors import CallError, GameError
from ._game import Game, Solution, decode_outcome, encode_game, encode_rules, encode_variant
from ._requests import encode_run, split
from ._results import BatchResult, Gatherer
from ._rows import Row, read_rows
from .v1 import solver_pb2 as pb

_SERVICE = "/stonegame.v1.SolverService"
_CHANNEL_OPTIONS = (
    # The line of a very long row can pass the default of 4 MiB.
    ("grpc.max_receive_message_length", -1),
    # By default a channel would sit out every retry before it tried to connect again.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Notices a host that vanished, however long a game takes.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.http2.max_pings_without_data", 0),
)


class Client:
    """A connection to a server at HOST:PORT, made on first use. Threads may share it.

    `tls` is True to trust gRPC's default roots, or the result of `grpc.ssl_channel_credentials`.
    `retries` is how often a call is repeated after a passing failure, and `in_flight` is how many
    calls one `solve_batch` keeps open. Each method's `timeout` is in seconds and covers all its
    calls and retries. A call that fails for good raises CallError.
    """

    def __init__(
        self,
        address: str = "localhost:50051",
        *,
        tls: bool | grpc.ChannelCredentials = False,
        token: str | None = None,
        retries: int = 6,
        in_flight: int = 4,
    ) -> None:
        if not isinstance(tls, bool | grpc.ChannelCredentials):
            raise TypeError("tls must be True, False or a grpc.ssl_channel_credentials(...)")
        if token is not None:
            token = token.strip()
            if not (token and token.isascii() and token.isprintable()):
                raise ValueError("token must be one line of printable ASCII")
        if retries < 0:
            raise ValueError(f"retries must be at least 0, not {retries}")
        if in_flight < 1:
            raise ValueError(f"in_flight must be at least 1, not {in_flight}")
        self._token, self._retries, self._in_flight = token, retries, in_flight
        self._max_message_bytes: int | None = None
        self._has_solve_one = True  # Until the server turns out to be older than that call.

        if tls is False:
            self._channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
        else:
            credentials = grpc.ssl_channel_credentials() if tls is True else tls
            self._channel = grpc.secure_channel(address, credentials, _CHANNEL_OPTIONS)
        # Requests go in as bytes, so that each is encoded once however often it is sent.
        self._solve = self._channel.stream_stream(
            f"{_SERVICE}/Solve", bytes, pb.SolveResponse.FromString
        )
        self._solve_one = self._channel.unary_unary(
            f"{_SERVICE}/SolveOne", bytes, pb.SolveResponse.FromString
        )
        self._solve_batch = self._channel.unary_stream(
            f"{_SERVICE}/SolveBatch", bytes, pb.SolveBatchResponse.FromString
        )
        self._describe = self._channel.unary_unary(
            f"{_SERVICE}/Describe", bytes, pb.DescribeResponse.FromString
        )

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connection and ends any open calls."""
        self._channel.close()

    def solve(
        self,
        variant: str,
        values: Row,
        *,
        max_take: int | None = None,
        initial_m: int | None = None,
        played: Sequence[int] = (),
        include_line: bool = False,
        include_moves: bool = False,
        include_losses: bool = False,
        timeout: float | None = None,
    ) -> Solution:
        """Solves one game, with perfect play after the moves in `played`, or raises GameError."""
        game = Game(
            variant,
            values,
            max_take=max_take,
            initial_m=initial_m,
            played=played,
            include_line=include_line,
            include_moves=include_moves,
            include_losses=include_losses,
        )
        request = encode_game(game).SerializeToString()
        with self._calls(timeout) as calls:
            # Checked here because a proxy can lose the server's own refusal.
            if len(request) > (limit := self._message_limit(calls)):
                raise _too_large(request, limit)
            outcome = decode_outcome(calls.retry(lambda: self._solve_once(calls, request)))
        if isinstance(outcome, GameError):
            raise outcome
        return outcome

    def _solve_once(self, calls: Calls, request: bytes) -> pb.SolveResponse:
        response: pb.SolveResponse | None
        if self._has_solve_one:
            try:
                response = calls.unary(self._solve_one, request)
                return response
            except CallError as error:
                if error.code != grpc.StatusCode.UNIMPLEMENTED:
                    raise
                self._has_solve_one = False
        with calls.open(self._solve, iter([request])) as call:
            response = next(call, None)
            if response is None:
                raise CallError(grpc.StatusCode.INTERNAL, "the call ended with no answer")
            # Reading to the end keeps the server from logging the call as cancelled.
            next(call, None)
            return response

    def solve_stream(
        self, games: Iterable[Game], *, timeout: float | None = None
    ) -> Generator[Solution | GameError, None, None]:
        """Yields each game's Solution or GameError, in order. A stream is not retried.

        Another thread reads `games`, as fast as the server takes them. An exception there is
        raised here, after the outcomes of the games before it. Closing the generator ends the call.
        """
        failures: list[BaseException] = []

        def requests() -> Iterator[bytes]:
            try:
                for game in games:
                    yield encode_game(game).SerializeToString()
            except GeneratorExit:
                raise
            except BaseException as failure:  # gRPC would log it and report UNKNOWN.
                failures.append(failure)

        with self._calls(timeout) as calls, calls.open(self._solve, requests()) as call:
            yield from map(decode_outcome, call)
        if failures:
            raise failures[0]

    def solve_batch(
        self,
        variant: str,
        rows: Iterable[Row],
        *,
        max_take: int | None = None,
        initial_m: int | None = None,
        allow_errors: bool = False,
        timeout: float | None = None,
    ) -> BatchResult:
        """Solves any number of rows: a list of lists, a 2-D NumPy array or an Arrow list array.

        The first row that fails raises its GameError, unless `allow_errors` is set.
        """
        wire_variant, rules = encode_variant(variant), encode_rules(max_take, initial_m)
        table = read_rows(rows)
        gatherer = Gatherer(len(table))

        def solve_run(run: range) -> dict[int, GameError]:
            request = encode_run(table, run, wire_variant, rules)
            if len(request) > limit:
                return {run.start: _too_large(request, limit, index=run.start)}

            def attempt() -> dict[int, GameError]:
                with calls.open(self._solve_batch, request) as call:
                    return gatherer.fill(run, call)

            return calls.retry(attempt)

        errors: dict[int, GameError] = {}
        # On a failure or Ctrl-C the calls are cancelled first, which frees the threads.
        with ThreadPoolExecutor(self._in_flight) as threads, self._calls(timeout) as calls:
            limit = self._message_limit(calls)
            for run_errors in threads.map(solve_run, split(table, limit)):
                if run_errors and not allow_errors:
                    raise run_errors[min(run_errors)]
                errors |= run_errors
        return gatherer.finish(errors, masked=allow_errors)

    def _calls(self, timeout: float | None) -> Calls:
        return Calls(self._token, timeout, self._retries)

    def _message_limit(self, calls: Calls) -> int:
        if self._max_message_bytes is None:
            request = pb.DescribeRequest().SerializeToString()
            description = calls.retry(lambda: calls.unary(self._describe, request))
            self._max_message_bytes = int(description.max_message_bytes)
        return self._max_message_bytes


def _too_large(request: bytes, limit: int, *, index: int | None = None) -> GameError:
    problem = f"the row takes {len(request)} bytes, and the server's --max-message-size is {limit}"
    return GameError("TOO_LARGE", problem, index=index)
