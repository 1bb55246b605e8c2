"""A paper's words, and the paragraphs that cite each figure."""
