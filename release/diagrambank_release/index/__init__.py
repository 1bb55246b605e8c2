"""What the search index keeps of a release, so that every write can clear it of what has left."""
