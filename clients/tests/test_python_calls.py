"""The Python client's retries, deadlines, TLS and token."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest

from harness import Server, wait_until
from stonegame import CallError, Client, Game
from stonegame._results import Gatherer
from stonegame.v1 import solver_pb2 as pb

III = "stone-game-iii"
# Many seconds of work, in several requests.
SLOW_ROWS = np.ones((1000, 20_000), np.int8)


def test_a_batch_keeps_calls_in_flight_and_outlives_a_crash(server):
    with ThreadPoolExecutor() as threads, Client(server.address, in_flight=3) as client:
        batch = threads.submit(client.solve_batch, "stone-game-ii", SLOW_ROWS)
        wait_until(lambda: server.open_calls() == 3, "three calls")
        server.kill()
        server.start()
        wait_until(lambda: server.open_calls() == 3 or batch.done(), "the calls to come again")
        assert not batch.done()


def test_a_cut_reply_is_an_error():
    part = pb.SolveBatchResponse(verdicts=[pb.VERDICT_TIE], first_scores=[0], second_scores=[0])
    with pytest.raises(CallError, match="covers 1 of 2 rows"):
        Gatherer(2).fill(range(2), [part])


def test_retries_end(server):
    server.kill()
    with Client(server.address, retries=2) as client, pytest.raises(CallError) as caught:
        client.solve(III, [1])
    assert caught.value.code == grpc.StatusCode.UNAVAILABLE


def test_a_deadline_ends_every_call(server, client):
    with pytest.raises(CallError, match="DEADLINE_EXCEEDED"):
        client.solve_batch("stone-game-ii", SLOW_ROWS, timeout=0.3)
    with pytest.raises(CallError, match="DEADLINE_EXCEEDED"):
        list(client.solve_stream(iter(lambda: Game(III, [1]), None), timeout=0.3))
    with pytest.raises(CallError, match="DEADLINE_EXCEEDED"):
        client.solve(III, [1], timeout=0)
    wait_until(lambda: server.open_calls() == 0, "the calls to end")
    assert client.solve(III, [1], timeout=float("inf")).answer == "Amal"


def test_a_token_is_sent_and_a_refusal_is_not_retried(tmp_path):
    token = tmp_path / "token"
    token.write_text("a-token-for-the-tests\n")
    with Server("--token-file", token) as server:
        with Client(server.address, token=token.read_text()) as client:
            assert client.solve_batch(III, [[3]]).first_scores.tolist() == [3]
        with (
            Client(server.address, token="wrong") as client,
            pytest.raises(CallError, match="UNAUTHENTICATED"),
        ):
            client.solve(III, [3])
        assert server.metric('refusals_total{reason="unauthenticated"}') == 1


def test_tls_checks_the_servers_certificate(tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    self_signed = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key]
    subprocess.run(["openssl", *self_signed.split(), *files], check=True)
    with Server("--tls-cert", cert, "--tls-key", key) as server:
        with Client(server.address, tls=grpc.ssl_channel_credentials(cert.read_bytes())) as client:
            assert client.solve(III, [3]).first_score == 3
        with (
            Client(server.address, tls=True, retries=0) as client,
            pytest.raises(CallError, match=r"(?i)certificate"),
        ):
            client.solve(III, [3])


@pytest.mark.parametrize(
    "setting", [{"tls": "ca.pem"}, {"token": "a\nb"}, {"retries": -1}, {"in_flight": 0}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises((TypeError, ValueError), match=f"{next(iter(setting))} must be"):
        Client("127.0.0.1:0", **setting)


def test_one_game_reaches_a_server_that_lacks_solve_one(server):
    asked = []

    class Older(grpc.GenericRpcHandler):
        def service(self, details):
            asked.append(details.method.rsplit("/", 1)[1])
            if asked[-1] == "SolveOne":
                return None
            forward = backend.stream_stream(details.method)
            return grpc.stream_stream_rpc_method_handler(lambda requests, _: forward(requests))

    older = grpc.server(ThreadPoolExecutor(), [Older()])
    address = f"127.0.0.1:{older.add_insecure_port('127.0.0.1:0')}"
    older.start()
    with grpc.insecure_channel(server.address) as backend, Client(address) as client:
        assert [client.solve(III, [n]).first_score for n in (3, 4)] == [3, 4]
    older.stop(None)
    assert asked == ["Describe", "SolveOne", "Solve", "Solve"]
