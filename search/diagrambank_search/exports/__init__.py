"""Hits as files to take away."""
