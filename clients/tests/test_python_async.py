"""AsyncClient."""

import asyncio
import pickle

import pytest

from harness import wait_until
from stonegame import AsyncClient, Game, GameError

III = "stone-game-iii"


def test_it_has_the_clients_methods(server):
    async def games():
        for n in range(3):
            await asyncio.sleep(0)
            yield Game(III, [n])

    async def main():
        async with pickle.loads(pickle.dumps(AsyncClient(server.address, retries=1))) as client:
            solutions = await asyncio.gather(*(client.solve(III, [n]) for n in range(100)))
            assert [solution.first_score for solution in solutions] == list(range(100))
            batch = await client.solve_batch(III, [[1, 2, 3, 7]], include_line=True)
            assert batch[0].line == (3, 1)
            for source in [games(), [Game(III, [n]) for n in range(3)]]:
                assert [outcome.margin async for outcome in client.solve_stream(source)] == [
                    0,
                    1,
                    2,
                ]
            with pytest.raises(GameError, match="ILLEGAL_MOVE"):
                await client.solve(III, [1], played=[2])

    asyncio.run(main())


@pytest.mark.parametrize("method", ["solve", "solve_batch", "solve_stream"])
def test_cancelling_a_task_ends_its_call(server, method):
    slow = [2**40] * 99_000

    async def silence():
        await asyncio.Event().wait()
        yield

    async def main():
        async with AsyncClient(server.address) as client:
            call = {
                "solve": lambda: client.solve("pizza", slow),
                "solve_batch": lambda: client.solve_batch("pizza", [slow] * 5),
                "solve_stream": lambda: anext(client.solve_stream(silence())),
            }
            task = asyncio.ensure_future(call[method]())
            await asyncio.to_thread(
                wait_until, lambda: server.metric("jobs") or method == "solve_stream", "work"
            )
            await asyncio.to_thread(wait_until, server.open_calls, "the call")
            task.cancel()
            await asyncio.to_thread(wait_until, lambda: not server.open_calls(), "its end")
            assert task.cancelled() and server.games() == 0
            assert (await client.solve(III, [4])).margin == 4

    asyncio.run(main())
