"""A reward for training a language model on the prompts of `generate`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._cells import cell_list
from ._columns import setting_named
from ._errors import native_game_error
from ._extension import native, require_native
from ._frames import as_list
from ._moves import typed_moves
from ._question import Question
from ._rows import plain_array
from ._table_settings import own_name, own_rules
from ._tables import read_rows

_MARKED_ANSWER = re.compile("<answer>([^<]*)</answer>")
# Stands for a missing answer. No answer at all would be the whole of a game that has no move.
_NO_ANSWER = "?"
_GAME_SETTINGS = ("variant", "variant_name", "rules", "max_take", "initial_m")


def reward(
    completions: Iterable[Any],
    *,
    variant: Any,
    values: Any,
    partial_credit: bool = False,
    **columns: Any,
) -> list[float]:
    """Pays 1 for a whole game with no mistake, inside exactly one pair of <answer> tags, or else 0.

    With `partial_credit`, it pays the share of the game before the first mistake.

    A completion is a string or a list of chat messages, and nothing in it can raise. The other
    arguments are a data set's columns, with a cell for each completion. `variant` and the rules may
    also be one value for all. Columns that say nothing about the games are ignored.
    """
    require_native()
    if isinstance(completions, str):
        raise TypeError("completions must be a list, with one completion for each row")
    answers = [_only_answer(_text_of(completion)) for completion in as_list(completions)]
    rows = read_rows(values)
    if len(rows) != len(answers):
        raise ValueError(f"there are {len(answers)} completions, but {len(rows)} rows of values")
    questions = _questions({"variant": variant, **columns}, len(rows))
    stones = plain_array(rows.values, np.int64)
    try:
        return native.reward(
            questions, stones, rows.lengths.tolist(), answers, bool(partial_credit)
        )
    except native.Failure as failure:
        raise native_game_error(failure) from None


def _text_of(completion: Any) -> str:
    """All that the model itself wrote."""
    if isinstance(completion, str):
        return completion
    texts = []
    for message in _listed(completion):
        if not isinstance(message, Mapping):
            texts.append(message)
        elif message.get("role") in ("assistant", "model", None):
            parts = _listed(message.get("content", message))
            texts += [part.get("text") if isinstance(part, Mapping) else part for part in parts]
    return "".join(text for text in texts if isinstance(text, str))


def _listed(thing: Any) -> Iterable[Any]:
    is_list = isinstance(thing, list | tuple) or (isinstance(thing, np.ndarray) and thing.ndim > 0)
    return thing if is_list else [thing]


def _only_answer(text: str) -> str:
    marked = _MARKED_ANSWER.findall(text)
    return typed_moves(marked[0]) if len(marked) == 1 else _NO_ANSWER


def _questions(columns: dict[str, Any], count: int) -> list["native.Question"]:
    settings = _settings(columns, count)
    known: dict[str, native.Question] = {}
    questions = []
    for cells in zip(*settings.values(), strict=True):
        # A cell of `rules` is a dict, which cannot be a key.
        key = repr(cells)
        if key not in known:
            known[key] = _question(dict(zip(settings, cell_list(list(cells)), strict=True)))
        questions.append(known[key])
    return questions


def _settings(columns: dict[str, Any], count: int) -> dict[str, list[Any]]:
    """The cells of the columns that say which game each row is."""
    settings = {}
    for name, column in columns.items():
        setting = setting_named(name)
        if setting not in (*_GAME_SETTINGS, "played", "played_text"):
            continue
        is_one_value = isinstance(column, str | Mapping) or not hasattr(column, "__len__")
        cells = [column] * count if is_one_value else as_list(column)
        if len(cells) != count:
            raise ValueError(f"there are {count} completions, but {name} has {len(cells)} cells")
        if setting in settings:
            raise ValueError(f"several columns are named {setting!r}")
        if setting in _GAME_SETTINGS:
            settings[setting] = cells
        elif any(cell is not None and np.size(cell) for cell in cell_list(cells)):
            raise ValueError(f"a reward is for a whole game, so {name} must have no moves")
    return settings


def _question(cells: dict[str, Any]) -> "native.Question":
    name = own_name(cells)
    if name is None:
        raise ValueError("a row has no variant")
    rules = own_rules(cells)
    # In a table, a rule of 0 is not set.
    max_take = rules.get("max_take") or None
    initial_m = rules.get("initial_m") or None
    return Question.of(name, max_take, initial_m, (False, False, False), None, None).as_native()
