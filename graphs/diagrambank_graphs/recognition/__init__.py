"""Reads a diagram's nodes and arrows from its drawing."""

from diagrambank_graphs.recognition.reader import recognize

__all__ = ["recognize"]
