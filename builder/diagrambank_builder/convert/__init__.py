"""Give a figure in the format that its user wants to edit or show it in."""
