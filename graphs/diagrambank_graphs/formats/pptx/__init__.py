"""A figure as a PowerPoint file of one slide."""

from diagrambank_graphs.formats.pptx.write import to_pptx

__all__ = ["to_pptx"]
