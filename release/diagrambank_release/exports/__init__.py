"""A release's rows in other formats, through the licence gate and with their credit."""
