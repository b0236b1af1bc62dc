"""The exact move search: spans of the board against subracks."""
