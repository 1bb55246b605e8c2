"""Comparing a graph with a reference, and which stored graphs can serve as one."""
