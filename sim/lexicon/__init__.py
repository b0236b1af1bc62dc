"""Word lists, and the look-up tables derived from them."""
