"""From the sources' listings to papers with ids and metadata."""
