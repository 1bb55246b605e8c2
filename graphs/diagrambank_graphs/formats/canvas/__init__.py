"""A figure as an editor holds it: nested items with labels, and connectors glued to them."""
