"""From a tally to each tile's bid, and to the figures of the game."""
