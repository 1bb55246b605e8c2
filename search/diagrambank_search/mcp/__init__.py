"""Search for agents."""
