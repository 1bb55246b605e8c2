"""Leave out of each mark what the page clips, covers or does not show."""
