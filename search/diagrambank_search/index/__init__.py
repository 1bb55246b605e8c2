"""Making and reading a release's index."""
