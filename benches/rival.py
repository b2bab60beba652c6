"""Stone Game III over JSON Lines as one would script it: `rival.py INPUT OUTPUT`."""

import json
import sys

VERDICTS = {1: ("first_wins", "Amal"), -1: ("second_wins", "Bimal"), 0: ("tie", "Tie")}


def scores(values: list[int]) -> tuple[int, int]:
    total = one = two = three = 0
    for value in reversed(values):
        total += value
        one, two, three = total - min(one, two, three), one, two
    return one, total - one


def main() -> None:
    encode = json.JSONEncoder(separators=(",", ":")).encode
    with open(sys.argv[1]) as source, open(sys.argv[2], "w") as results:
        for line in source:
            record = json.loads(line)
            first, second = scores(record["values"])
            verdict, answer = VERDICTS[(first > second) - (first < second)]
            result = {
                "id": record["id"],
                "variant": "stone-game-iii",
                "verdict": verdict,
                "first_score": first,
                "second_score": second,
                "margin": first - second,
                "answer": answer,
            }
            results.write(encode(result) + "\n")


if __name__ == "__main__":
    main()
