"""From paths to lines with their arrowheads."""
