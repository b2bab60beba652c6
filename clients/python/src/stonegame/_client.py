"""The client, and its three ways to solve."""

from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import grpc

from ._calls import Calls, RetryLimits
from ._errors import CallError, GameError, too_large
from ._game import Game, Solution, decode_outcome, encode_game, encode_rules, encode_variant
from ._replicas import Options, Replica, Replicas
from ._requests import encode_run, split
from ._results import BatchResult, Gatherer
from ._rows import Row, read_rows
from ._stream import Stream
from .v1 import solver_pb2 as pb

_CALLS_PER_REPLICA = 4


class Client:
    """A client of one server, or of several replicas. Threads may share it.

    `address` is HOST:PORT or unix:PATH, or a list of those. It connects on first use. `tls` is True
    to trust gRPC's default roots, or the result of `grpc.ssl_channel_credentials`. `options` are
    gRPC's channel options. `in_flight` is how many calls one `solve_batch` keeps open.

    After a passing failure a call is repeated for 30 seconds, or for 4 if no server has answered
    yet. `retry_for` (seconds) or `retries` (a count) sets another limit. Each method's `timeout` is
    in seconds and covers all its calls and retries. A call that fails for good raises CallError.
    """

    def __init__(
        self,
        address: str | Sequence[str] = "localhost:50051",
        *,
        tls: bool | grpc.ChannelCredentials = False,
        token: str | None = None,
        retries: int | None = None,
        retry_for: float | None = None,
        in_flight: int | None = None,
        options: Options = (),
    ) -> None:
        if not isinstance(tls, bool | grpc.ChannelCredentials):
            raise TypeError("tls must be True, False or a grpc.ssl_channel_credentials(...)")
        if token is not None:
            token = token.strip()
            if not (token and token.isascii() and token.isprintable()):
                raise ValueError("token must be one line of printable ASCII")
        for name, value, least in [
            ("retries", retries, 0),
            ("retry_for", retry_for, 0),
            ("in_flight", in_flight, 1),
        ]:
            if value is not None and not value >= least:
                raise ValueError(f"{name} must be at least {least}, not {value}")
        credentials = grpc.ssl_channel_credentials() if tls is True else tls or None
        self._replicas = Replicas(address, credentials, options)
        self._token, self._retry_limits = token, RetryLimits(retries, retry_for)
        self._in_flight = in_flight or _CALLS_PER_REPLICA * len(self._replicas)
        self._max_message_bytes: int | None = None

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connections and ends any open calls."""
        self._replicas.close()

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
            if len(request) > (limit := self._message_limit(calls)):
                raise too_large(request, limit)
            outcome = decode_outcome(
                calls.retry(lambda replica: _solve_one(calls, replica, request))
            )
        if isinstance(outcome, GameError):
            raise outcome
        return outcome

    def solve_stream(
        self, games: Iterable[Game], *, timeout: float | None = None
    ) -> Generator[Solution | GameError, None, None]:
        """Yields each game's Solution or GameError, in order.

        Another thread reads `games`, up to 2,048 ahead of the caller. An exception there is raised
        here, after the outcomes of the games before it. After a passing failure the stream resumes
        from its first unanswered game. Closing the generator ends the call.
        """
        with self._calls(timeout) as calls:
            yield from Stream(games, calls, self._message_limit(calls)).outcomes()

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
                return {run.start: too_large(request, limit, index=run.start)}

            def attempt(replica: Replica) -> dict[int, GameError]:
                with calls.open(replica.solve_batch, request) as call:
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
        return Calls(self._replicas, self._token, timeout, self._retry_limits)

    def _message_limit(self, calls: Calls) -> int:
        if self._max_message_bytes is None:
            request = pb.DescribeRequest().SerializeToString()
            description = calls.retry(lambda replica: calls.unary(replica.describe, request))
            self._max_message_bytes = int(description.max_message_bytes)
        return self._max_message_bytes


def _solve_one(calls: Calls, replica: Replica, request: bytes) -> pb.SolveResponse:
    if replica.has_solve_one:
        try:
            answer: pb.SolveResponse = calls.unary(replica.solve_one, request)
            return answer
        except CallError as error:
            if error.code != grpc.StatusCode.UNIMPLEMENTED:
                raise
            replica.has_solve_one = False
    with calls.open(replica.solve, iter([request])) as call:
        # Reading to the end keeps the server from logging the call as cancelled.
        responses: list[pb.SolveResponse] = list(call)
    if not responses:
        raise CallError(grpc.StatusCode.INTERNAL, "the call ended with no answer")
    return responses[0]
