"""Rows in, a release out."""
