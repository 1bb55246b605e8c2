"""Which blocks are captions, how far each runs, and those that are parted from their figures."""
