"""Scoring generated diagrams against a release."""
