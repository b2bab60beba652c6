"""The Rust solver, which an installation on a machine without Rust lacks."""

from importlib.resources import files
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING or find_spec("._native", __package__):
    from . import _native as native
else:
    native = None

__all__ = ["native", "require_native"]


def require_native() -> None:
    if native is None:
        note = files(__package__).joinpath("no_solver.txt")
        reason = note.read_text().strip() if note.is_file() else "it was not built"
        raise ImportError(
            f"this stonegame was installed without its solver, because {reason}. Install Rust and"
            " then the package again, or solve through a server with stonegame.Client."
        )
