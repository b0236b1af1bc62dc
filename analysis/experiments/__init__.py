"""What to play, and what follows from it. Each is an `experiment.Experiment`."""
