"""The executor that needs no Ray: each step runs one task, in this process."""

import time
from collections.abc import Sequence
from typing import Any

from cluster.console import signals
from cluster.execution.actor import Worker
from cluster.execution.tasks import Source, next_task
from sim.errors import RunError


class LocalExecutor:
    ready = 1

    def __init__(self) -> None:
        self._worker = Worker()
        self.seconds = 0.0  # spent in tasks

    def share(self, value: Any) -> Any:
        return value

    def step(self, sources: Sequence[Source]) -> None:
        signals.check()
        if (task := next_task(sources)) is None:
            return
        began, task.is_settled = time.perf_counter(), True
        try:
            result = task.function(self._worker, *task.args)
        except Exception as error:
            failure = RunError(f"a shard failed: {type(error).__name__}: {error}")
            failure.__cause__ = error
            task.fail(failure)
            return
        self.seconds += time.perf_counter() - began
        task.deliver(result)

    def dismiss(self) -> None:
        self._worker = Worker()
