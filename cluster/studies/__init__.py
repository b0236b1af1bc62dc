"""Studies that keep a directory: one run, or a sweep of them."""
