"""Find exemplar diagrams in a release, and draft from them."""
