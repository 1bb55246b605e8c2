"""From scores and votes to a verdict on each figure."""
