"""Exact play with the bag empty: alpha-beta on the same search and scoring as self-play."""
