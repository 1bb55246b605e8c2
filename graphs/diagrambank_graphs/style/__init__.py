"""How a diagram looks, apart from what it says."""
