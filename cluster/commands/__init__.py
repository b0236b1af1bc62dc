"""The command line. Commands parse and print, and import the rest lazily."""
