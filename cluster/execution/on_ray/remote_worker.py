"""The class of Ray's actors. It is sent to them whole, and imports simctl only once it is there.

A class that was sent by its name would be looked up on a path that may begin with the user's
folder. So its methods import what they need of simctl themselves, after `import_packages`.
"""

import gc
import sys
from typing import Any

import ray

from cluster.execution.on_ray.parcels import PIECES
from cluster.launcher import import_packages

for _module in (__name__, import_packages.__module__):
    ray.cloudpickle.register_pickle_by_value(sys.modules[_module])  # type: ignore[no-untyped-call]


class SimctlWorker:
    def __init__(self) -> None:
        import_packages()
        from cluster.execution.actor import SWITCH_SECONDS, Worker

        self.worker = Worker()
        sys.setswitchinterval(SWITCH_SECONDS)
        gc.freeze()  # the libraries' objects, over which a collection would hold up every thread

    def version(self) -> str:
        return self.worker.version()

    @ray.method(num_returns=PIECES)
    def answer(self, pieces: int, *parts: Any) -> list[bytes]:
        """The parts are a parcel's pieces, and then the shared values that it leaves places for."""
        from cluster.execution.on_ray.parcels import packed, unpacked

        threads, function, args, places = unpacked(parts[:pieces])
        for place, shared in zip(places, parts[pieces:], strict=True):
            args[place] = shared
        return packed(self.worker.serve(threads, function, *args), PIECES, PIECES)
