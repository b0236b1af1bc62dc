"""A copy of a directory in another store (docs/cloud.md)."""
