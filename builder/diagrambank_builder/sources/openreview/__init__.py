"""Papers and their PDFs from OpenReview."""
