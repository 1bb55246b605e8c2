"""A figure as a draw.io file."""

from diagrambank_graphs.formats.drawio.write import to_drawio

__all__ = ["to_drawio"]
