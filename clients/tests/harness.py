"""Starts real servers on loopback, and waits on what they report."""

import os
import random
import signal
import socket
import subprocess
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
SERVER_BINARY = os.environ.get("STONEGAME_BIN", REPOSITORY / "target/release/stonegame")


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)


def wait_for_plateau(read):
    """Returns a rising count once it has stopped for good.

    On a busy machine a count may stand still for any time. So only those moments count in which no
    thread of the test's processes is running, or waiting for a core.
    """
    wait_until(read, "the count to start")
    deadline = time.monotonic() + 120
    count = read()
    idle_moments = 0
    while idle_moments < 50:
        assert time.monotonic() < deadline, "the count never stopped rising"
        time.sleep(0.02)
        idle_moments += not _is_anything_at_work()
        if (now := read()) != count:
            count = now
            idle_moments = 0
    return count


def _is_anything_at_work():
    """Whether a thread of this process or of a descendant could run, but for the calling one."""
    children = defaultdict(list)
    for process in Path("/proc").glob("[0-9]*"):
        children[_state_and_parent(process)[1]].append(process.name)
    family = [str(os.getpid())]
    for process in family:
        family += children[process]
    threads = [thread for process in family for thread in _threads_of(process)]
    others = [thread for thread in threads if int(thread.name) != threading.get_native_id()]
    return any(_state_and_parent(thread)[0] in ("R", "D") for thread in others)


def _threads_of(process):
    with suppress(OSError):
        return list(Path(f"/proc/{process}/task").iterdir())
    return []


def _state_and_parent(folder):
    with suppress(OSError):
        return (folder / "stat").read_text().rpartition(")")[2].split()[:2]
    return [None, None]


def _free_ports():
    # Below the ephemeral range, so no outgoing connection takes one while its server restarts.
    for port in random.sample(range(20_000, 32_000), 1000):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        yield port


free_ports = _free_ports()


@contextmanager
def running(command, **options):
    """Runs a command, and ends it and its children with the block."""
    with subprocess.Popen(command, text=True, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def solve_command(*arguments, **options):
    command = [SERVER_BINARY, "solve", "--variant", "stone-game-iii", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


class Server:
    """A stonegame server that keeps its ports across restarts."""

    def __init__(self, *flags):
        self.flags = flags
        self.port, self.metrics_port = next(free_ports), next(free_ports)
        self.address = f"127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self, **options):
        addresses = ["--listen", self.address, "--metrics-listen", f"127.0.0.1:{self.metrics_port}"]
        self.process = subprocess.Popen(
            [SERVER_BINARY, "serve", *addresses, *self.flags],
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"RUST_LOG": "warn"},
            **options,
        )
        with self.process.stdout as lines:
            assert any(line.startswith("metrics on") for line in lines), "the server did not start"

    def freeze(self):
        """Returns once every thread has stopped, which the signal alone does not promise."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def metrics(self):
        connection = HTTPConnection("127.0.0.1", self.metrics_port, timeout=30)
        connection.request("GET", "/metrics")
        text = connection.getresponse().read().decode()
        connection.close()
        return text

    def metric(self, name):
        """The sum over every series that starts with `name`."""
        lines = self.metrics().splitlines()
        series = (line for line in lines if line.startswith(f"stonegame_{name}"))
        return sum(int(line.split()[-1]) for line in series)

    def games(self):
        return self.metric("games_total")

    def open_calls(self):
        return self.metric("open_streams")


class HttpServer(Server):
    """One with --http-listen, at `url`."""

    def __init__(self, *flags):
        self.http_port = next(free_ports)
        self.url = f"http://127.0.0.1:{self.http_port}/"
        super().__init__("--http-listen", f"127.0.0.1:{self.http_port}", *flags)
