"""What may be published: the gate, takedowns and a maintainer's decisions."""
