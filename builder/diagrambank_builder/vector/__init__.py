"""Give a figure its vector form: an SVG, a graph and its words."""
