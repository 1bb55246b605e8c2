"""Careful downloads, keys for remote models, and pages served on loopback."""
