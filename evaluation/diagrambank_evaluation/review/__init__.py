"""Predictions beside their references, for a person or a judge to look at."""
