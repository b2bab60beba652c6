"""The Python client's retries, deadlines, TLS and token."""

import itertools
import pickle
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import numpy as np
import pytest

from harness import Server, wait_until
from mock_server import mock_server
from stonegame import CallError, Client, Game, Tls, _calls
from stonegame._replicas import split_addresses
from stonegame._replies import RunReply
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
    part = pb.SolveBatchResponse(
        verdicts=[pb.VERDICT_TIE], first_scores=[0], second_scores=[0], finished=[False]
    )
    with pytest.raises(CallError, match="covers 1 of 2 rows"):
        RunReply(range(2)).read([part.SerializeToString()], lambda: None)


def test_retries_end(server):
    server.kill()
    with Client(server.address, retries=2) as client, pytest.raises(CallError) as caught:
        client.solve(III, [1])
    assert caught.value.code == grpc.StatusCode.UNAVAILABLE


@pytest.mark.parametrize(
    ("settings", "had_answered", "seconds"),
    [({}, False, 4), ({}, True, 30), ({"retry_for": 100}, False, 100)],
)
def test_retries_outlast_a_restart_but_not_a_wrong_address(
    server, monkeypatch, settings, had_answered, seconds
):
    class Clock(threading.Event):
        now = 0.0

        def wait(self, timeout):
            Clock.now += timeout
            return self.is_set()

    monkeypatch.setattr(_calls, "threading", SimpleNamespace(Event=Clock, Lock=threading.Lock))
    monkeypatch.setattr(_calls, "time", SimpleNamespace(monotonic=lambda: Clock.now))
    with Client(server.address, **settings) as client:
        if had_answered:
            client.solve(III, [1])
        server.kill()
        with pytest.raises(CallError, match="UNAVAILABLE"):
            client.solve(III, [1])
    assert Clock.now == pytest.approx(seconds)


@pytest.mark.parametrize("form", [list, ",".join, lambda both: "ipv4:" + ",".join(both)])
def test_calls_spread_over_replicas_and_avoid_a_dead_one(form):
    with Server() as a, Server() as b, Client(form([a.address, b.address])) as client:
        for n in range(10):
            assert client.solve(III, [n]).first_score == n
        assert (a.games(), b.games()) == (5, 5)
        a.kill()
        rows = np.arange(3_000_000).reshape(-1, 1)
        assert (client.solve_batch(III, rows).first_scores == rows[:, 0]).all()


def test_only_a_socket_is_taken_for_one():
    assert split_addresses("unix1.corp:1,unix2.corp:1") == ["unix1.corp:1", "unix2.corp:1"]
    assert split_addresses("unix:/a,b") == ["unix:/a,b"]


def test_connections_that_keep_ageing_lose_nothing():
    with Server("--max-connection-age", "50ms") as server, Client(server.address) as client:
        assert [client.solve(III, [n]).first_score for n in range(1500)] == list(range(1500))


def test_a_unix_socket_and_channel_options(tmp_path):
    address = f"unix:{tmp_path}/solver.sock"
    with Server("--listen", address):
        with Client(address) as client:
            assert client.solve(III, [1] * 1000, include_line=True).first_score > 0
        small = {"grpc.max_receive_message_length": 100}
        with (
            Client(address, options=small, retries=0) as client,
            pytest.raises(CallError, match="100"),
        ):
            client.solve(III, [1] * 1000, include_line=True)


def test_closing_the_client_ends_a_stream(client):
    outcomes = client.solve_stream(itertools.repeat(Game(III, [1])))
    next(outcomes)
    client.close()
    with pytest.raises(CallError, match="CANCELLED"):
        list(outcomes)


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
        with pickle.loads(pickle.dumps(Client(server.address, tls=Tls(cert.read_bytes())))) as copy:
            assert copy.solve(III, [3]).first_score == 3
        with pytest.raises(TypeError, match=r"stonegame\.Tls"):
            pickle.dumps(client)
        with (
            Client(server.address, tls=True, retries=0) as client,
            pytest.raises(CallError, match=r"(?i)certificate"),
        ):
            client.solve(III, [3])


@pytest.mark.parametrize(
    "setting",
    [
        {"tls": "ca.pem"},
        {"token": "a\nb"},
        {"retries": -1},
        {"retry_for": float("nan")},
        {"in_flight": 0},
        {"address": []},
        {"address": "a:1,"},
    ],
)
def test_bad_settings_are_named(setting):
    with pytest.raises((TypeError, ValueError), match=f"{next(iter(setting))} must be"):
        Client(**{"address": "127.0.0.1:0"} | setting)


def test_a_reply_that_lacks_what_was_asked_says_to_upgrade():
    replies = {
        "Describe": pb.DescribeResponse(max_message_bytes=1 << 20),
        "Solve": pb.SolveResponse(solution=pb.Solution()),
        "SolveBatch": pb.SolveBatchResponse(verdicts=[3], first_scores=[0], second_scores=[0]),
    }

    def answer_for_the_opening(reply):
        return grpc.unary_stream_rpc_method_handler(lambda *_: iter([reply.SerializeToString()]))

    handlers = {name: answer_for_the_opening(reply) for name, reply in replies.items()}
    with mock_server(handlers) as address, Client(address) as client:
        for call in [
            lambda: client.solve(III, [1, 2], played=[1]),
            lambda: list(client.solve_stream([Game(III, [1, 2], played=[1])])),
            lambda: client.solve_batch(III, [[1, 2]], played=[[1]]),
        ]:
            with pytest.raises(CallError, match="upgrade the server"):
                call()


def test_a_reply_too_many_fails_the_stream():
    description = pb.DescribeResponse(max_message_bytes=1 << 20).SerializeToString()
    reply = pb.SolveResponse(solution=pb.Solution(finished=False)).SerializeToString()
    handlers = {
        "Describe": grpc.unary_unary_rpc_method_handler(lambda *_: description),
        "Solve": grpc.stream_stream_rpc_method_handler(
            lambda requests, _: iter([reply] * (len(list(requests)) + 1))
        ),
    }
    with (
        mock_server(handlers) as address,
        Client(address) as client,
        pytest.raises(CallError, match="no game asked for"),
    ):
        list(client.solve_stream([Game(III, [1, 2])]))
