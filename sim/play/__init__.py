"""A game in progress, for kernels: its bag, racks and scores. No strategy, and no statistics."""
