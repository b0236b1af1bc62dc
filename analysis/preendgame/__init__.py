"""The pre-endgame as a zero-sum game of imperfect information (docs/endgames.md)."""
