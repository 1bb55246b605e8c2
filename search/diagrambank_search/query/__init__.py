"""Requests, ranking and hits."""
