"""Where and when a paper was published."""
