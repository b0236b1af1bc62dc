"""The moves of one position, and its endgame."""
