"""The terminal: printing, progress and signals."""
