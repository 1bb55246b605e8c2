"""Diagrams as drawings and as graphs, and the editable formats that hold them. It needs no PDF library."""
