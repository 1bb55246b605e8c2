"""What every service's downloads share: the cache, and running ahead of extraction."""
