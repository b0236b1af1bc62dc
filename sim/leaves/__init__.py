"""What the tiles kept are worth, and how that is learned."""
