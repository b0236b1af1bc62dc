"""What the games mean. Pure functions of tallies; knows no Ray."""
