"""What the games mean. Pure functions of tallies; knows no Ray."""

from analysis import compat as compat  # released names, from their old places
