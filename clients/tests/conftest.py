import pytest

import stonegame
from harness import Server

pytest.register_assert_rewrite("reference")


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def client(server):
    with stonegame.Client(server.address) as client:
        yield client
