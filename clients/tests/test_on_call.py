"""Replacing a token, a certificate or a replica under load, with stock clients that never retry."""

import re
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest

from harness import REPOSITORY, SERVER_BINARY, Server, wait_for_plateau, wait_until
from proxies import behind
from stonegame.v1 import solver_pb2 as pb

SERVICE = "/stonegame.v1.SolverService"
NO_RETRIES = [("grpc.enable_retries", 0), ("grpc.use_local_subchannel_pool", 1)]
CLASSIC = pb.SolveRequest(variant=1, values=[1, 2, 3, 7]).SerializeToString()
# Enough work that some are always under way.
BATCH = pb.SolveBatchRequest(
    variant=2, values=[1] * 100_000, lengths=[2000] * 50
).SerializeToString()


def stream_call(channel):
    return channel.stream_stream(f"{SERVICE}/Solve", bytes, pb.SolveResponse.FromString)


class Load:
    """Threads that make unary and batch calls, and keep each failure."""

    def __init__(self, connect, token):
        self.connect = connect
        self.token = token
        self.answered = 0
        self.failures = []
        self.stop = threading.Event()

    def call(self, channel, is_batch):
        options = {"metadata": [("authorization", f"Bearer {self.token}")], "timeout": 60}
        try:
            if is_batch:
                replies = channel.unary_stream(f"{SERVICE}/SolveBatch")(BATCH, **options)
                parts = map(pb.SolveBatchResponse.FromString, replies)
                assert sum(len(part.verdicts) for part in parts) == 50
            else:
                reply = channel.unary_unary(f"{SERVICE}/SolveOne")(CLASSIC, **options)
                assert pb.SolveResponse.FromString(reply).solution.answer == "Bimal"
            self.answered += 1
        except grpc.RpcError as error:
            self.failures.append((error.code(), error.details()))

    def run(self, is_batch, keeps_its_connection):
        while not self.stop.is_set():
            with self.connect() as channel:
                self.call(channel, is_batch)
                while keeps_its_connection and not self.stop.is_set():
                    self.call(channel, is_batch)

    def wait_for_calls(self):
        target = self.answered + 200
        wait_until(lambda: self.answered > target or self.failures, "more calls")


@contextmanager
def no_call_fails(connect, token="none"):
    load = Load(connect, token)
    kinds = [(False, True), (True, True), (False, False)]
    with ThreadPoolExecutor(len(kinds)) as threads:
        runs = [threads.submit(load.run, *kind) for kind in kinds]
        try:
            load.wait_for_calls()
            yield load
            load.wait_for_calls()
        finally:
            load.stop.set()
    assert [run.exception() for run in runs] == [None] * len(runs)
    assert load.failures == []


def test_a_token_is_replaced(tmp_path):
    (tmp_path / "old").write_text("old-token")
    with Server("--token-file", tmp_path) as server:

        def reload(tokens):
            server.process.send_signal(signal.SIGHUP)
            wait_until(lambda: server.metric("tokens") == tokens, "the reload")

        def connect():
            return grpc.insecure_channel(server.address, NO_RETRIES)

        with no_call_fails(connect, "old-token") as load, connect() as channel:
            metadata = [("authorization", "Bearer old-token")]
            stream = stream_call(channel)(iter(lambda: CLASSIC, None), metadata=metadata)
            (tmp_path / "new").write_text("new-token")
            reload(tokens=2)
            load.token = "new-token"
            load.wait_for_calls()
            with ThreadPoolExecutor() as threads:
                reading = threads.submit(lambda: sum(1 for _ in stream))
                (tmp_path / "old").unlink()
                reload(tokens=1)
            assert reading.exception().code() == grpc.StatusCode.UNAUTHENTICATED


def test_a_certificate_is_replaced(tmp_path):
    def make(name, days):
        command = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -days {days}"
        files = f"-addext subjectAltName=IP:127.0.0.1 -out {name}.pem -keyout {name}.key"
        subprocess.run(f"{command} {files}".split(), cwd=tmp_path, check=True, capture_output=True)
        return tmp_path / f"{name}.pem", tmp_path / f"{name}.key"

    (cert, key), (new_cert, new_key) = make("old", 1), make("new", 2)
    credentials = grpc.ssl_channel_credentials(cert.read_bytes() + new_cert.read_bytes())
    with (
        Server("--tls-cert", cert, "--tls-key", key) as server,
        no_call_fails(lambda: grpc.secure_channel(server.address, credentials, NO_RETRIES)),
    ):
        old_expiry = server.metric("certificate_expiry")
        new_cert.replace(cert)
        new_key.replace(key)
        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: server.metric("certificate_expiry") > old_expiry, "the reload")


@pytest.mark.parametrize("port", ["calls", "streams"])
def test_replicas_are_replaced_behind_haproxy(tmp_path, port):
    with behind("haproxy.cfg", tmp_path, "--drain-delay", "3s") as cluster:
        address = getattr(cluster, port)
        # A call that crosses a GOAWAY in the client never reaches a server, and gRPC sends it on.
        options = NO_RETRIES if port == "calls" else NO_RETRIES[1:]
        with no_call_fails(lambda: grpc.insecure_channel(address, options)):
            for replica in [cluster.a, cluster.b]:
                replica.process.terminate()
                assert replica.process.wait(60) == 0
                replica.start()
                wait_until(replica.games, "work on the new replica")
        cluster.wait_for_log("calls/a is stopping")


@pytest.mark.parametrize("port", ["calls", "streams"])
def test_haproxy_ends_the_calls_of_a_frozen_replica(tmp_path, port):
    with (
        behind("haproxy.cfg", tmp_path) as cluster,
        grpc.insecure_channel(getattr(cluster, port), NO_RETRIES) as channel,
    ):
        stream = stream_call(channel)(iter(lambda: CLASSIC, None), timeout=30)
        next(stream)
        max([cluster.a, cluster.b], key=Server.open_calls).freeze()
        with pytest.raises(grpc.RpcError) as caught:
            list(stream)
        assert caught.value.code() != grpc.StatusCode.DEADLINE_EXCEEDED


def test_a_replica_is_taken_out_of_nginx(tmp_path):
    with (
        behind("nginx.conf", tmp_path) as cluster,
        # On a reload nginx sends a GOAWAY, after which gRPC itself sends unstarted calls on.
        no_call_fails(lambda: grpc.insecure_channel(cluster.calls, NO_RETRIES[1:])),
    ):
        assert min(cluster.a.games(), cluster.b.games()) > 0
        text = cluster.config.read_text()
        cluster.config.write_text(
            text.replace(f"{cluster.a.address};", f"{cluster.a.address} down;")
        )
        cluster.proxy.send_signal(signal.SIGHUP)

        def only_b_is_served():
            on_a, on_b = cluster.a.games(), cluster.b.games()
            wait_until(lambda: cluster.b.games() > on_b + 200, "more calls")
            return cluster.a.games() == on_a

        wait_until(only_b_is_served, "nginx to leave the replica")
        cluster.a.process.terminate()
        assert cluster.a.process.wait(60) == 0


def test_nginx_carries_a_long_stream_to_a_slow_reader(tmp_path):
    request = pb.SolveRequest(variant=1, values=[3], id="." * 1000).SerializeToString()
    with behind("nginx.conf", tmp_path) as cluster, grpc.insecure_channel(cluster.calls) as channel:
        stream = stream_call(channel)(iter(lambda: request, None), timeout=300)
        next(stream)
        stopped_at = wait_for_plateau(lambda: cluster.a.games() + cluster.b.games())
        for _ in range(max(2 * stopped_at, 2000)):
            assert next(stream).solution.first_score == 3
        stream.cancel()


def test_the_alerts_fire_and_name_only_metrics_that_exist(tmp_path):
    subprocess.run(["promtool", "check", "rules", REPOSITORY / "deploy/alerts.yml"], check=True)
    tests = REPOSITORY / "clients/tests/alerts_test.yml"
    subprocess.run(["promtool", "test", "rules", tests], check=True)
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -out cert -keyout key"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "token").write_text("a-token")
    files = {"--tls-cert": "cert", "--tls-key": "key", "--token-file": "token"}
    flags = [f"{flag}={tmp_path / name}" for flag, name in files.items()]
    with Server(*flags) as server:
        exported = set(re.findall(r"^\w+", server.metrics(), re.M))
    used = set(re.findall(r"stonegame_\w+", (REPOSITORY / "deploy/alerts.yml").read_text()))
    assert used and used <= exported


def test_the_systemd_unit_is_valid_and_its_settings_start_a_server(tmp_path, monkeypatch):
    text = (REPOSITORY / "deploy/stonegame.service").read_text()
    unit = tmp_path / "stonegame.service"
    unit.write_text(text.replace("/usr/local/bin/stonegame", str(SERVER_BINARY)))
    verify = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verify.returncode, "stonegame.service" in verify.stderr) == (0, False), verify.stderr
    (tmp_path / "tokens").mkdir()
    (tmp_path / "tokens/search").write_text("a-token")
    for name, value in re.findall(r"^Environment=(\w+)=(.*)", text, re.M):
        monkeypatch.setenv(name, value.replace("/etc/stonegame", str(tmp_path)))
    with Server() as server:
        assert server.metric("tokens") == 1
