"""Load a DiagramBank release."""
