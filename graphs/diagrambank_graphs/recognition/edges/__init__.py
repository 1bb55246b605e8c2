"""From lines and regions to the connections between them."""
