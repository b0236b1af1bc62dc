"""Bids from the records of real games (docs/records.md)."""
