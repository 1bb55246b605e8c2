"""BibTeX and credit lines."""
