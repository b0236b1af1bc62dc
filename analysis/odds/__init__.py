"""The chance of drawing a word."""
