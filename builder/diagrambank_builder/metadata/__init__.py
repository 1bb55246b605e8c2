"""Descriptions of papers, as people write them."""
