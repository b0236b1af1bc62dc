"""The game: rules, files, move search and self-play. Knows neither Ray nor polars."""

from sim import compat as compat  # released names, from their old places
