"""Figures in, scores out: zero-shot CLIP, and a small head over the same encoder."""
