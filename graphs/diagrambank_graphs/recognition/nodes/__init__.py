"""From outlines, pictures and text to the things that lines join."""
