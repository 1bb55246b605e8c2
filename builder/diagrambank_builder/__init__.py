"""Papers in, labelled figures out."""
