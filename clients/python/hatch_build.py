"""Generates `stonegame.v1` from the repository's schema whenever the package is built."""

from pathlib import Path
from typing import Any

from grpc_tools import protoc
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GenerateMessages(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if (root / "PKG-INFO").exists():
            return  # A source distribution carries the generated code.
        protos, source = root.parent.parent / "proto", root / "src"
        schema = protos / "stonegame/v1/solver.proto"
        if not schema.exists():
            raise FileNotFoundError(f"{schema} is missing; build from a whole clone")
        outputs = [f"--python_out={source}", f"--pyi_out={source}"]
        if protoc.main(["protoc", f"--proto_path={protos}", *outputs, str(schema)]) != 0:
            raise RuntimeError(f"cannot compile {schema}")
        (source / "stonegame/v1/__init__.py").touch()
