"""The models that embed texts and pictures."""
