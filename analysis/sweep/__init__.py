"""Sweep files, and their cells side by side (docs/runs.md)."""
