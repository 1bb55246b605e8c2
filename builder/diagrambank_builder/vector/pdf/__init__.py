"""Read what a PDF page shows inside one box, and nothing that it hides."""
