"""The Python client and the command, through restarts, a thin link and a strict proxy."""

import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import grpc
import numpy as np
import pytest

import stonegame
from harness import REPOSITORY, free_ports, running, solve_command
from mock_server import mock_server
from stonegame.v1 import solver_pb2 as pb

III = "stone-game-iii"


def scores_in_python(address, rows, retry_for):
    with stonegame.Client(address, retry_for=retry_for) as client:
        return client.solve_batch(III, rows, timeout=120).first_scores.tolist()


def scores_of_the_command(address, rows, retry_for):
    text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    flags = ["--server", address, "--retry-for", f"{retry_for}s", "--answer", "first-score"]
    ran = solve_command(*flags, "--input-format=rows", "--output-format=answer", input=text)
    assert ran.returncode == 0, ran.stderr
    return [int(line) for line in ran.stdout.split()]


@pytest.fixture(params=[scores_in_python, scores_of_the_command])
def first_scores(request):
    return request.param


class RestartingServer:
    """Answers rows of one stone slowly, one call at a time, and twice fails all its open calls."""

    RESTART_SECONDS = (0.3, 3.3)

    def __init__(self):
        self.turn = threading.Lock()
        self.started = None
        self.rows_answered = 0

    def restarts(self):
        self.started = self.started or time.monotonic()
        return sum(time.monotonic() - self.started > at for at in self.RESTART_SECONDS)

    def describe(self, *_):
        yield pb.DescribeResponse(max_message_bytes=1000).SerializeToString()

    def solve_batch(self, data, context):
        restarts_before = self.restarts()
        stones = pb.SolveBatchRequest.FromString(data).raw_values.data
        with self.turn:
            for index, stone in enumerate(stones):
                if self.restarts() != restarts_before:
                    context.abort(grpc.StatusCode.UNAVAILABLE, "restarting")
                time.sleep(0.02)
                self.rows_answered += 1
                yield pb.SolveBatchResponse(
                    first_index=index,
                    verdicts=[pb.VERDICT_FIRST_WINS],
                    first_scores=[stone],
                    second_scores=[0],
                    finished=[False],
                ).SerializeToString()


def test_two_restarts_fail_no_batch_and_cost_no_answer(first_scores):
    mock = RestartingServer()
    methods = {"Describe": mock.describe, "SolveBatch": mock.solve_batch}
    handlers = {name: grpc.unary_stream_rpc_method_handler(run) for name, run in methods.items()}
    stones = [1 + index % 100 for index in range(240)]
    with mock_server(handlers) as address:
        assert first_scores(address, [[stone] for stone in stones], retry_for=2) == stones
    assert (mock.restarts(), mock.rows_answered) == (2, len(stones))


@contextmanager
def tunnel(server, bytes_a_second):
    """Yields its address, and the list of the connections that it has accepted."""

    def carry(source, sink):
        with suppress(OSError):
            while packet := source.recv(4096):
                time.sleep(len(packet) / bytes_a_second)
                sink.sendall(packet)
            sink.shutdown(socket.SHUT_WR)

    def accept():
        with suppress(OSError):
            while True:
                near, _ = listener.accept()
                far = socket.create_connection(("127.0.0.1", server.port))
                connections.append((near, far))
                for ends in [(near, far), (far, near)]:
                    threading.Thread(target=carry, args=ends, daemon=True).start()

    connections = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", connections
        listener.shutdown(socket.SHUT_RDWR)
    for near, far in connections:
        near.close()
        far.close()


def test_a_server_behind_a_thin_link_is_not_taken_for_frozen(server, first_scores):
    rows = np.random.default_rng(1).integers(2**40, size=(12, 12_000)).tolist()
    with tunnel(server, 200_000) as (address, connections):
        scores = first_scores(address, rows, retry_for=1)
    assert scores == stonegame.solve_batch(III, rows).first_scores.tolist()
    # grpcio has to learn from a missed ping or two.
    assert len(connections) <= (4 if first_scores is scores_in_python else 1)


@pytest.fixture(scope="module")
def strict_proxy(tmp_path_factory):
    binary = tmp_path_factory.mktemp("proxy") / "strict_proxy"
    source = Path(__file__).with_name("strict_proxy.go")
    subprocess.run(["go", "build", "-o", binary, source], cwd=REPOSITORY / "clients/go", check=True)
    return binary


def test_a_long_call_passes_a_proxy_that_refuses_frequent_pings(server, strict_proxy, first_scores):
    address = f"127.0.0.1:{next(free_ports)}"
    with running([strict_proxy, address, server.address, "5s"], stdout=subprocess.PIPE) as proxy:
        assert proxy.stdout.readline() == "ready\n"
        assert first_scores(address, [[1, 2, 3, 7]], retry_for=1) == [6]
