"""A drawing as SVG, and SVG as a drawing."""
