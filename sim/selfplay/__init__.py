"""Whole games: one turn loop, and the recorders that watch it."""
