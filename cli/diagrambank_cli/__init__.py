"""Argument parsing, progress and error display."""
