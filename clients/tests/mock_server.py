"""A stand-in for the server, for replies that a real one never gives."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc


@contextmanager
def mock_server(handlers):
    """Serves gRPC's handlers, by the names of their methods. Yields the address."""
    service = grpc.method_handlers_generic_handler("stonegame.v1.SolverService", handlers)
    server = grpc.server(ThreadPoolExecutor(16), [service])
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    try:
        yield address
    finally:
        server.stop(None)
