"""PDFs on disk."""
