"""The gRPC calls of one operation: their shared deadline, retries and cancellation."""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import grpc

from ._errors import CallError

Result = TypeVar("Result")

# Solving has no side effects, so any call may be repeated. The last three are how a proxy
# reports a replica that died in the middle of a reply.
_TRANSIENT = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
}
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 5.0
# gRPC takes a timeout that overflows its clock, such as infinity, for one that has passed.
_YEAR_SECONDS = 365 * 24 * 3600


class Calls:
    """Safe to share between threads. Leaving its `with` block cancels whatever is still open."""

    def __init__(self, token: str | None, timeout: float | None, retries: int) -> None:
        self._metadata = () if token is None else (("authorization", f"Bearer {token}"),)
        self._deadline = None if timeout is None else time.monotonic() + min(timeout, _YEAR_SECONDS)
        self._retries = retries
        self._cancelled = threading.Event()
        self._lock = threading.Lock()
        self._open: set[grpc.RpcContext] = set()

    def __enter__(self) -> "Calls":
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._cancelled.set()
            for call in self._open:
                call.cancel()

    @contextmanager
    def open(self, method: Callable[..., Any], request: object) -> Iterator[Any]:
        """Starts a call, and turns a gRPC failure inside the block into a CallError."""
        with self._lock:
            if self._cancelled.is_set():
                raise CallError(grpc.StatusCode.CANCELLED, "the operation was abandoned")
            call = method(request, timeout=self._timeout(), metadata=self._metadata)
            self._open.add(call)
        try:
            yield call
        except grpc.RpcError as error:
            raise _call_error(error) from None
        finally:
            call.cancel()
            with self._lock:
                self._open.remove(call)

    def unary(self, method: Callable[..., Result], request: bytes) -> Result:
        """Makes a call on this thread, which spares the one that gRPC starts for any other kind."""
        try:
            return method(request, timeout=self._timeout(), metadata=self._metadata)
        except grpc.RpcError as error:
            raise _call_error(error) from None

    def retry(self, attempt: Callable[[], Result]) -> Result:
        longest = _FIRST_PAUSE_SECONDS
        for _ in range(self._retries):
            try:
                return attempt()
            except CallError as error:
                if error.code not in _TRANSIENT:
                    raise
                pause, left = random.uniform(longest / 2, longest), self._seconds_left()
                # With no time for another try, this error says more than a timeout would.
                if (left is not None and left <= pause) or self._cancelled.wait(pause):
                    raise
            longest = min(2 * longest, _LONGEST_PAUSE_SECONDS)
        return attempt()

    def _timeout(self) -> float | None:
        left = self._seconds_left()
        if left is not None and left <= 0:
            raise CallError(grpc.StatusCode.DEADLINE_EXCEEDED, "the timeout is up")
        return left

    def _seconds_left(self) -> float | None:
        return None if self._deadline is None else self._deadline - time.monotonic()


def _call_error(error: grpc.RpcError) -> CallError:
    return CallError(error.code(), error.details() or "no details")
