"""The search for fair values, and its certificate (docs/method.md)."""
