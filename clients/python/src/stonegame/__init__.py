"""Client of the stonegame server.

with stonegame.Client("localhost:50051") as client:
    client.solve("stone-game-iii", [1, 2, 3, 7]).answer  # "Bimal"
"""

from ._client import Client
from ._errors import CallError, GameError
from ._game import Game, MoveValue, Solution, Verdict
from ._results import BatchResult

__all__ = [
    "BatchResult",
    "CallError",
    "Client",
    "Game",
    "GameError",
    "MoveValue",
    "Solution",
    "Verdict",
]
