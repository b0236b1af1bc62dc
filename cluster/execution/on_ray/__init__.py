"""The executor on Ray. No other package imports Ray."""
