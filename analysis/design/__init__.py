"""The parts of a design: what may change, what must hold, and what to try (docs/design.md)."""
