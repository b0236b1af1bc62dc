"""Released names of `cluster` that have moved (see `sim.compat.finder`)."""

from sim.compat.finder import forward

_COMMANDS = ("measure", "positions", "records", "runs", "words")

forward(
    {
        **{f"cluster.commands.{name}": ("cluster.compat.commands",) for name in _COMMANDS},
        "cluster.commands.options": ("cluster.compat.options",),
        "cluster.actor": ("cluster.compat.actor", "cluster.execution.actor"),
        "cluster.driver": ("cluster.compat.execution",),
        "cluster.endgames": ("cluster.compat.execution",),
        "cluster.grid": ("cluster.studies.grid",),
        "cluster.janitor": ("cluster.execution.janitor",),
        "cluster.jobs": ("cluster.compat.execution", "cluster.execution.jobs"),
        "cluster.launch": ("cluster.compat.execution", "cluster.studies.launch"),
        "cluster.local": ("cluster.measure",),
        "cluster.measurements": ("cluster.compat.measurements",),
        "cluster.pool": ("cluster.execution.pool",),
        "cluster.runtime": ("cluster.execution.runtime",),
        "cluster.store.run": ("cluster.store.directory",),
        "cluster.sweep": ("cluster.compat.execution", "cluster.studies.sweep"),
        "cluster.tasks": ("cluster.execution.tasks",),
        "cluster.workforce": ("cluster.compat.execution",),
    }
)
