"""Size the boxes and place them."""
