"""The work of the commands that keep no directory."""
