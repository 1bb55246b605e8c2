"""Draft a diagram from exemplars: a text model writes its graph and its spec, and an image model draws it."""
