"""What watches the turn loop. `hooks` says which recorder sees which moment of a game."""
