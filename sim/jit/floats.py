"""Arithmetic on short arrays of floats, for kernels (see `sim.jit`). A target may be longer than
its source, and must not overlap it."""

from sim.jit import Array, disjoint


@disjoint
def add_scaled(target: Array, source: Array, factor: float) -> None:
    for index in range(len(source)):
        target[index] += factor * source[index]


@disjoint
def set_scaled(target: Array, source: Array, factor: float) -> None:
    for index in range(len(source)):
        target[index] = factor * source[index]
