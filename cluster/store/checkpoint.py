"""A run's whole state as one checksummed file: an .npz archive with a JSON tree inside.

The names in `_TYPES` and their fields are part of the run-directory format.
"""

import dataclasses
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.batches import Learner
from analysis.belief import Belief
from analysis.bids import Estimate
from analysis.steps import Step
from analysis.study import Candidate, Round, State
from cluster.jobs import Played
from sim.cache import Arrays, pack_arrays
from sim.leaves.model import RackModel
from sim.selfplay.tally import Tally


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """`played` is the finished part of the batch that `state` asks for."""

    state: State
    played: Played | None = None


_TYPES: dict[str, Any] = {
    "checkpoint": Checkpoint,
    "played": Played,
    "state": State,
    "step": Step,
    "round": Round,
    "candidate": Candidate,
    "learner": Learner,
    "model": RackModel,
    "belief": Belief,
    "estimate": Estimate,
    "tally": Tally,
}
_NAMES = {kind: name for name, kind in _TYPES.items()}


def pack(checkpoint: Checkpoint) -> bytes:
    arrays: Arrays = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = value
            return {"array": name}
        if type(value) in _NAMES:
            fields = {f.name: encode(getattr(value, f.name)) for f in dataclasses.fields(value)}
            return {"type": _NAMES[type(value)], "fields": fields}
        if isinstance(value, dict):
            return {"fields": {key: encode(item) for key, item in value.items()}}
        return [encode(item) for item in value] if isinstance(value, tuple) else value

    tree = json.dumps(encode(checkpoint)).encode()
    return pack_arrays({**arrays, "tree": np.frombuffer(tree, dtype=np.uint8)})


def unpack(arrays: Arrays) -> Checkpoint:
    def decode(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(decode, value))
        if not isinstance(value, dict):
            return value
        if "array" in value:
            return arrays[value["array"]]
        fields = {key: decode(item) for key, item in value["fields"].items()}
        return _TYPES[value["type"]](**fields) if "type" in value else fields

    checkpoint: Checkpoint = decode(json.loads(arrays["tree"].tobytes()))
    return checkpoint
