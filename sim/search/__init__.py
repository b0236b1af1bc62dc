"""The exact move search: branch and bound over the board's spans and the rack's subsets."""
