"""Experiments: which games to play next, and what the players learn from them."""
