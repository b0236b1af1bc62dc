"""Released names of `analysis` that have moved (see `sim.compat.finder`)."""

from sim.compat.finder import forward

forward(
    {
        "analysis.batches": ("analysis.compat.batches", "analysis.experiments.warm_up"),
        "analysis.study": ("analysis.experiments.study",),
    }
)
