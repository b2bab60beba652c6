"""Checks answers to Stone Game III against its textbook recurrence."""

import itertools

from harness import wait_for_plateau
from stonegame import Game, Verdict


def made_up(i):
    """Game i of the examples' streams."""
    return [i, -2, 3, i % 10, 7]


def scores(row, max_take=3):
    total, best = 0, [0]
    for value in reversed(row):
        total += value
        best.append(total - min(best[-max_take:]))
    return best[-1], total - best[-1]


def verdict(first, second):
    if first == second:
        return Verdict.TIE
    return Verdict.FIRST_WINS if first > second else Verdict.SECOND_WINS


def assert_solved(result, rows, max_take=3):
    expected = [scores(row, max_take) for row in rows]
    assert result.first_scores.tolist() == [first for first, _ in expected]
    assert result.second_scores.tolist() == [second for _, second in expected]
    assert result.verdicts.tolist() == [verdict(*pair) for pair in expected]
    assert result.errors == {}


def assert_stream_survives_backpressure(client, games_answered):
    """Leaves an endless stream unread until the server stops, then reads well past that point."""
    padding = "." * 300  # Long ids fill the buffers sooner.
    games = (Game("stone-game-iii", made_up(i), id=f"{i}{padding}") for i in itertools.count())
    outcomes = client.solve_stream(games, timeout=600)
    first = next(outcomes)
    count = 2 * wait_for_plateau(games_answered)
    for i, outcome in enumerate(itertools.chain([first], itertools.islice(outcomes, count))):
        assert outcome.id == f"{i}{padding}"
        assert (outcome.first_score, outcome.second_score) == scores(made_up(i))
    assert i == count
    outcomes.close()
