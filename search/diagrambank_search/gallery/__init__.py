"""A gallery of a release, served on loopback."""
