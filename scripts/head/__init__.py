"""Trains the classifier's head. Run `python -m scripts.head`."""
