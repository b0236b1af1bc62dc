"""Reviewing real games: what each move lost, and what each draw was worth."""
