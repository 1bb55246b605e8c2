"""From scored crops to rows with verdicts and vector forms."""
