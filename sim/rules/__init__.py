"""Tiles, boards, positions and scores, in plain Python."""
