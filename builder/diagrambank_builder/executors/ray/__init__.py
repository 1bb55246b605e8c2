"""Run the stages on a Ray cluster."""
