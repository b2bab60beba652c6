"""A stream of games that outlives its calls.

Three threads meet here. gRPC's thread takes games from the input and sends them. The receiver takes
every reply at once, so a slow caller never stalls the server, and after a failure it opens a new
call for the games that have no answer. The caller's thread takes the outcomes, which makes room for
more games.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator

import grpc

from ._calls import Calls
from ._errors import CallError, GameError
from ._game import Solution
from ._question import CheckedGame
from ._replicas import Channel
from ._wire import decode_outcome, too_large
from .v1 import solver_pb2 as pb

# The most games, and bytes of them, between the input and the caller.
MOST_GAMES_AHEAD = 2048
_MOST_BYTES_AHEAD = 16 << 20


class Stream:
    """A game moves from `_unsent` to `_unanswered` to `_answered`, and is then yielded.

    When a call fails, its unanswered games go back to the front of `_unsent`, and `_attempt` goes
    up, which stops that call's sender. The stream is `_finished` once the input has ended and every
    game has an answer, or the retries run out, or the caller closes the generator.
    """

    def __init__(
        self,
        games: Iterable[CheckedGame | GameError],
        calls: Calls,
        encode: Callable[[CheckedGame], bytes],
        max_message_bytes: int,
    ) -> None:
        self._games = iter(games)
        self._calls = calls
        self._encode_game = encode
        self._max_message_bytes = max_message_bytes
        self._lock = threading.Lock()
        self._can_send = threading.Condition(self._lock)
        self._can_yield = threading.Condition(self._lock)
        # A game passes through these in turn. If it cannot be sent, its error takes its place.
        self._unsent: deque[bytes | GameError] = deque()
        self._unanswered: deque[bytes | GameError] = deque()
        self._answered: deque[tuple[pb.SolveResponse | GameError, int]] = deque()
        # Each game that has been sent and not yet yielded, without its lists.
        self._asked: deque[CheckedGame] = deque()
        self._games_ahead = 0
        self._bytes_ahead = 0
        # Tells the current call's sender from those of earlier calls, which may linger.
        self._attempt = 0
        self._is_reading_input = False
        self._input_ended = False
        self._finished = False
        self._input_failure: BaseException | None = None
        self._call_failure: BaseException | None = None

    def outcomes(self) -> Generator[Solution | GameError, None, None]:
        threading.Thread(target=self._receive, name="stonegame-stream", daemon=True).start()
        try:
            while (answer := self._next_answer()) is not None:
                if isinstance(answer, GameError):
                    yield answer
                else:
                    yield decode_outcome(answer, self._asked.popleft())
        finally:
            self._finish()
        if failure := self._call_failure or self._input_failure:
            raise failure

    def _next_answer(self) -> pb.SolveResponse | GameError | None:
        with self._lock:
            while not self._answered:
                if self._finished:
                    return None
                self._can_yield.wait()
            answer, size = self._answered.popleft()
            self._games_ahead -= 1
            self._bytes_ahead -= size
            self._can_send.notify_all()
            return answer

    def _finish(self) -> None:
        with self._lock:
            self._finished = True
            self._can_send.notify_all()
            self._can_yield.notify()

    def _receive(self) -> None:
        try:
            # An idle stream has lost nothing, however often it must reconnect.
            self._calls.retry(self._call, is_idle=lambda: not self._unsent)
        except BaseException as failure:
            self._call_failure = failure
        self._finish()

    def _call(self, channel: Channel) -> None:
        if self._input_ended and not self._unsent:
            return
        try:
            with self._calls.open(channel.solve, self._requests(self._attempt)) as call:
                for response in call:
                    self._answer(response)
            if self._unanswered or self._unsent or not self._input_ended:
                raise CallError(grpc.StatusCode.INTERNAL, "the call ended before the games did")
        finally:
            with self._lock:
                self._attempt += 1
                self._unsent.extendleft(reversed(self._unanswered))
                self._unanswered.clear()
                self._can_send.notify_all()

    def _answer(self, response: pb.SolveResponse) -> None:
        with self._lock:
            request = self._unanswered.popleft() if self._unanswered else None
            if not isinstance(request, bytes):
                # No retry can mend this: the earlier replies may have gone to the wrong games.
                raise CallError(grpc.StatusCode.DATA_LOSS, "a reply came that no game asked for")
            self._answered.append((response, len(request)))
            self._calls.note_progress()
            self._pass_on_errors()

    def _pass_on_errors(self) -> None:
        """An error gets no reply, so it counts as answered once the games before it are."""
        while self._unanswered and isinstance(error := self._unanswered[0], GameError):
            self._unanswered.popleft()
            self._answered.append((error, 0))
        self._can_yield.notify()

    def _requests(self, attempt: int) -> Iterator[bytes]:
        """The sender of one call. It runs on gRPC's thread."""
        while True:
            with self._lock:
                while not self._has_something_to_do(attempt):
                    self._can_send.wait()
                is_over = self._finished or attempt != self._attempt
                if is_over or (self._input_ended and not self._unsent):
                    return
                request = self._unsent.popleft() if self._unsent else None
                if request is None:
                    self._is_reading_input = True
                else:
                    self._unanswered.append(request)
                    if isinstance(request, GameError):
                        self._pass_on_errors()
            if request is None:
                self._read_input()
            elif isinstance(request, bytes):
                yield request

    def _has_something_to_do(self, attempt: int) -> bool:
        has_room = self._games_ahead < MOST_GAMES_AHEAD and self._bytes_ahead < _MOST_BYTES_AHEAD
        if self._unsent or (has_room and not self._is_reading_input):
            return True
        return self._input_ended or self._finished or attempt != self._attempt

    def _read_input(self) -> None:
        """Adds the next game to the unsent. It holds no lock meanwhile, as the input may block."""
        request = None
        try:
            request = next(map(self._encode, self._games), None)
        except BaseException as failure:  # gRPC would log it and report UNKNOWN.
            self._input_failure = failure
        with self._lock:
            self._is_reading_input = False
            if request is None:
                self._input_ended = True
            else:
                self._unsent.append(request)
                self._games_ahead += 1
                self._bytes_ahead += len(request) if isinstance(request, bytes) else 0
            self._can_send.notify_all()

    def _encode(self, game: CheckedGame | GameError) -> bytes | GameError:
        if isinstance(game, GameError):
            return game
        request = self._encode_game(game)
        if len(request) > self._max_message_bytes:
            return too_large(request, self._max_message_bytes, id=game.id)
        self._asked.append(CheckedGame(game.question, [], [], game.bad_move))
        return request
