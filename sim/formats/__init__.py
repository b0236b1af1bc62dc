"""Readers and writers for the field's files."""
