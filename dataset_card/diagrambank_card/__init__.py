"""The card that fronts a release."""
