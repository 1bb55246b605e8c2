"""The title, authors and abstract that open a paper."""
