"""The image encoder and the head on top of it."""
