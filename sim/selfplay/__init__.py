"""Whole games, and the statistics taken from them."""
