"""What the games mean, and the options that describe them. It knows no Ray."""

VERSION = "0.4.0"  # of simctl
