"""Figures, their captions and citing paragraphs, and front matter, read from a PDF. See `paper`."""
