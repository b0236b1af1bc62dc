"""GCG records played through: their scores and their positions."""
