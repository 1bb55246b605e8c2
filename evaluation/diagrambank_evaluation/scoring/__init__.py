"""One prediction against one reference. Workers import this folder, so it leaves `datasets` alone."""
