"""What is on a PDF's page, and drawing it."""
