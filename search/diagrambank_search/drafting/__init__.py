"""Draft a diagram from exemplars: a model writes the drawing spec, and an image model draws it."""
