"""A run's whole state as one checksummed file.

The file is an .npz archive. Its member `tree` is the document of `cluster.store.schema` as JSON,
in which `{"array": "7"}` stands for the archive's member 7.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Generic

import numpy as np

from analysis.fair.search import State
from analysis.play.experiment import StateType
from cluster.execution.jobs import Played
from cluster.store import design_schema, schema
from cluster.store.directory import FORMAT_VERSION, check_version
from cluster.store.migrations import checkpoints as migrations
from sim.cache import Arrays, pack_arrays, read_arrays

_SCHEMAS: dict[str, Any] = {"run": schema, "design": design_schema}


@dataclass(frozen=True, eq=False)
class Checkpoint(Generic[StateType]):
    """Of a run or a design. `played` is the finished part of the batch that `state` asks for."""

    state: StateType
    played: Played | None = None


def pack(checkpoint: Checkpoint[Any]) -> bytes:
    arrays: Arrays = {}

    def set_aside(array: Any) -> dict[str, str]:
        arrays[name := str(len(arrays))] = array
        return {"array": name}

    kind = "run" if isinstance(checkpoint.state, State) else "design"
    document = {"kind": kind, **_SCHEMAS[kind].write(checkpoint.state, checkpoint.played)}
    tree = json.dumps({"format_version": FORMAT_VERSION, **document}, default=set_aside).encode()
    return pack_arrays({**arrays, "tree": np.frombuffer(tree, dtype=np.uint8)})


def unpack(arrays: Arrays) -> Checkpoint[Any]:
    """From any version of the format. The first did not state its number."""
    document = json.loads(
        arrays["tree"].tobytes(),
        object_hook=lambda node: arrays[node["array"]] if "array" in node else node,
    )
    version = document.get("format_version", 1)
    check_version(version, "the run's state")
    document = migrations.migrate(document, version)
    return Checkpoint(*_SCHEMAS[document["kind"]].read(document))


@dataclass(frozen=True, order=True)
class Reach:
    """How far a commit has come. Equal settings give one path, so this orders a run's commits.

    `tolerances` are those that the run has been carried on to."""

    tolerances: tuple[float, ...] = ()
    games: int = -1
    games_of_whole_batches: int = -1

    def is_along(self, other: "Reach") -> bool:
        return all(a == b for a, b in zip(self.tolerances, other.tolerances, strict=False))


def reach(file: Path | IO[bytes]) -> Reach:
    """A file that is missing or damaged has come least far."""
    if not (arrays := read_arrays(file)) or "tree" not in arrays:
        return Reach()
    saved = unpack(arrays)
    state, more = saved.state, saved.played.tally.games if saved.played else 0
    extensions = state.extensions if isinstance(state, State) else ()
    tolerances = tuple(extension.tolerance for extension in extensions)
    return Reach(tolerances, state.total_games + more, state.total_games)
