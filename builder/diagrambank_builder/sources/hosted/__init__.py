"""What the sources that need no login share."""
