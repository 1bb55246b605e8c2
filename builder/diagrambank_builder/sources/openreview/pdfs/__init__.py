"""Getting OpenReview's PDFs in as few requests as can be."""
