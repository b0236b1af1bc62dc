"""The game: rules, files, move search and self-play. Knows neither Ray nor polars."""
