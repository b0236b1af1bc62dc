"""Where work runs, and where it is kept."""
