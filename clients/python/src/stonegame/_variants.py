"""The games and their names. `cargo test` writes variants.json from the solver's own list."""

import json
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True, slots=True)
class Variant:
    name: str
    number: int
    # What its problem prints: "winner", "first_score", "first_does_not_lose" or "margin".
    spelling: str


_LIST = json.loads(files(__package__).joinpath("variants.json").read_text())
_VARIANTS = {
    name: Variant(entry["name"], entry["number"], entry["spelling"])
    for entry in _LIST["variants"]
    for name in [entry["name"], *entry["spelled"]]
}
# For the quickest path, which takes only the plain names.
NUMBERS: dict[object, int] = {entry["name"]: entry["number"] for entry in _LIST["variants"]}


def find_variant(name: str | int) -> Variant:
    """Takes a name, a title, a LeetCode number or the schema's enum name, in any letter case."""
    if name in _VARIANTS:
        return _VARIANTS[str(name)]
    bare = "".join(filter(str.isalnum, str(name))).lower()
    bare = bare.removeprefix("variant" if bare.startswith("variant") else "leetcode")
    if bare in _VARIANTS:
        return _VARIANTS[bare]
    problem = _LIST["namesakes"].get(bare, f"unknown variant {name!r:.60}")
    raise ValueError(f"{problem}; choose from {', '.join(map(str, NUMBERS))}")
