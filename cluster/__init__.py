"""Where work runs, and where it is kept."""

from cluster import compat as compat  # released names, from their old places
