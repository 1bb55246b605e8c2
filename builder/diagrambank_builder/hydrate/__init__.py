"""Get the figures of a release back from their papers."""
