"""Which columns hold the row, the rules and the moves.

The command has the same rule, and tests/tables.jsonl holds the two equal.
"""

import re
from dataclasses import dataclass
from itertools import groupby

from ._variants import FIELDS, RESULT_LISTS, ROW_NAMES

# What a frame's columns may say about its games. Passing over one would answer another question.
_SETTINGS = [field for field in FIELDS if field not in ("values", "id", "lengths")]
# Flattening a record into columns puts this before the name of each rule.
_FLATTENED_RULE = "rules."
_NUMBERED = re.compile(r"(.*?)([0-9]+)([^0-9]*)", re.DOTALL)


@dataclass(frozen=True)
class Roles:
    # The one column that holds lists, or those that hold a stone each.
    row: range
    is_list: bool
    settings: dict[str, int]
    # If the row was guessed from numbered columns: the other columns that might hold it. A list of
    # numbers in any of them makes the guess ambiguous.
    list_candidates: list[int]


def is_named(name: str, wanted: str) -> bool:
    """Takes `max_take`, `maxTake` and `Max take` alike."""
    name = name.strip().lower()
    wanted = wanted.strip().lower()
    return name[:1] == wanted[:1] and re.sub("[-_ ]", "", name) == re.sub("[-_ ]", "", wanted)


def rule_named(name: str) -> str | None:
    return next((rule for rule in ["max_take", "initial_m"] if is_named(name, rule)), None)


def setting_named(name: str) -> str | None:
    if (rule := _flattened_rule(name)) is not None:
        return rule_named(rule)
    return next((field for field in _SETTINGS if is_named(name, field)), None)


def find_roles(names: list[str], column: str | None = None, columns: str | None = None) -> Roles:
    try:
        row, is_list = _find_row(names, column, columns)
        others = [place for place in range(len(names)) if place not in row]
        settings = _find_settings(names, others)
    except LookupError as problem:
        listed = ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
        raise TypeError(
            f"the frame has the columns {listed}, but {problem}. Give solve_table column='NAME' for"
            " a column of rows or columns='FIRST:LAST' for one column a stone, or give solve_batch"
            " that column or frame.to_numpy()"
        ) from None
    unused = [place for place in others if place not in settings.values()]
    is_guessed = not is_list and columns is None
    list_candidates = [place for place in unused if is_guessed and _may_be_the_row(names, place)]
    return Roles(row, is_list, settings, list_candidates)


def _flattened_rule(name: str) -> str | None:
    """The `max_take` of `rules.max_take`."""
    name = name.strip()
    return name[len(_FLATTENED_RULE) :] if name.lower().startswith(_FLATTENED_RULE) else None


def _find_settings(names: list[str], places: list[int]) -> dict[str, int]:
    settings: dict[str, int] = {}
    for place in places:
        field = setting_named(names[place])
        if field in settings:
            raise LookupError(f"several are named {field!r}")
        if field:
            settings[field] = place
        elif (rule := _flattened_rule(names[place])) is not None:
            raise LookupError(f"{rule!r} is no rule")
    return settings


def _may_be_the_row(names: list[str], place: int) -> bool:
    """An id may not. Nor may a result, so that a table of results can be solved again."""
    name = re.sub("^(input_)+", "", names[place])
    is_id = is_named(names[place], "id") or _is_index(names, place)
    return not is_id and not any(is_named(name, result) for result in RESULT_LISTS)


def _is_index(names: list[str], place: int) -> bool:
    """pandas leaves its index unnamed, and calls it `Unnamed: 0` once it has read it back."""
    return place == 0 and names[0] in ("", "Unnamed: 0")


def _find_row(names: list[str], column: str | None, columns: str | None) -> tuple[range, bool]:
    if columns is not None:
        if column is not None:
            raise TypeError("give column or columns, not both")
        return _named_range(names, columns), False
    if column is not None:
        place = _position(names, column)
        return range(place, place + 1), True
    if named_values := _named(names, "values"):
        place = _only(named_values, "values")
        return range(place, place + 1), True
    lists = [place for wanted in ROW_NAMES for place in _named(names, wanted)]
    match lists, _numbered_runs(names):
        case [place], []:
            return range(place, place + 1), True
        case [], [(run, offset)]:
            if offset + run.start > 1 or _has_a_stray_stone(names, run, offset):
                raise LookupError("the numbered ones are not one whole run from 0 or 1")
            return run, False
        case [], [] if len(names) == 1:
            return range(1), True
        case [], []:
            raise LookupError("none is named 'values' or the like, and they are not numbered")
    raise LookupError("several may hold the row")


def _numbered_runs(names: list[str]) -> list[tuple[range, int]]:
    """Each run of columns such as `s1, s2, s3`, and its offset: a name's number minus its place."""

    def run_key(place: int) -> tuple[str, str, int] | None:
        """Equal along a run: the text before and after the number, and the offset."""
        found = _NUMBERED.fullmatch(names[place].strip())
        return (found[1], found[3], int(found[2]) - place) if found else None

    runs = []
    for key, group in groupby(range(len(names)), run_key):
        places = [*group]
        if key and len(places) > 1:
            _, _, offset = key
            runs.append((range(places[0], places[-1] + 1), offset))
    return runs


def _has_a_stray_stone(names: list[str], run: range, offset: int) -> bool:
    """Whether a column outside the run is named like its stones, or goes on counting beside it."""

    def letters(place: int) -> str:
        return "".join(filter(str.isalpha, names[place])).lower()

    def is_stray(place: int) -> bool:
        numbered = _NUMBERED.fullmatch(names[place])
        if letters(place) == letters(run.start) and (numbered or letters(place)):
            return True
        is_beside = place in (run.start - 1, run.stop) and not _is_index(names, place)
        return is_beside and numbered is not None and int(numbered[2]) == place + offset

    return any(is_stray(place) for place in range(len(names)) if place not in run)


def _named(names: list[str], wanted: str) -> list[int]:
    return [place for place, name in enumerate(names) if is_named(name, wanted)]


def _only(places: list[int], wanted: str) -> int:
    if len(places) != 1:
        raise LookupError(f"{'several are' if places else 'none is'} named {wanted!r}")
    return places[0]


def _position(names: list[str], wanted: str) -> int:
    exact = [place for place, name in enumerate(names) if name == str(wanted)]
    return _only(exact or _named(names, str(wanted)), wanted)


def _named_range(names: list[str], ends: str) -> range:
    """Names may have colons of their own, so each colon is tried as the separator."""
    problem = LookupError("columns must be two names with a colon between, such as 's1:s20'")
    for colon in re.finditer(":", ends):
        try:
            first = _position(names, ends[: colon.start()])
            last = _position(names, ends[colon.end() :])
        except LookupError as missing:
            problem = missing
            continue
        if first > last:
            raise LookupError(f"those of {ends!r} come in the other order")
        return range(first, last + 1)
    raise problem
