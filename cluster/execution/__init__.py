"""One loop that drives any experiment, and its two executors: this process, and Ray."""
