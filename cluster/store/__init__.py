"""Run directories: what is in them, and how it survives a crash (docs/runs.md)."""
