"""Near-duplicate figures, and versions of one paper."""
