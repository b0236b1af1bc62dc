"""The work that keeps a directory and can be resumed: runs, designs and sweeps."""
