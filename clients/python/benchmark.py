"""Times `solve_batch` against a rolling loop in Python, on rows of Stone Game III.

Start a release server, then run: python clients/python/benchmark.py [ADDRESS]
"""

import argparse
import statistics
import time

import numpy as np

import stonegame


def rolling_margin(row: list[int]) -> int:
    """The usual solution in O(1) memory, unrolled to spare Python an inner loop."""
    total = after_one = after_two = after_three = 0
    for value in reversed(row):
        total += value
        # Comparisons are several times faster than min().
        least = after_one if after_one < after_two else after_two
        least = least if least < after_three else after_three
        after_one, after_two, after_three = total - least, after_one, after_two
    return 2 * after_one - total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", nargs="?", default="localhost:50051")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()

    table = np.random.default_rng(0).integers(-1000, 1000, (args.rows, 20), endpoint=True)
    lists = table.tolist()  # The loop gets its best input, untimed.
    rounds = []
    with stonegame.Client(args.address) as client:
        for _ in range(args.rounds):
            start = time.perf_counter()
            margins = [rolling_margin(row) for row in lists]
            middle = time.perf_counter()
            result = client.solve_batch("stone-game-iii", table)
            end = time.perf_counter()
            if not np.array_equal(result.first_scores - result.second_scores, margins):
                raise SystemExit("the server and the loop disagree")
            rounds.append((middle - start, end - middle))

    ratios = [loop / batch for loop, batch in rounds]
    loop, batch = map(statistics.median, zip(*rounds, strict=True))
    print(f"rolling loop  {loop:.3f} s")
    print(f"solve_batch   {batch:.3f} s")
    print(f"ratio         {statistics.median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})")


if __name__ == "__main__":
    main()
