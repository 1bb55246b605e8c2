"""Changing a release without its PDFs."""
