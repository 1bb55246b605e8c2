"""What a release stores, and reading it."""
