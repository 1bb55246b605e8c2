"""The parts of SVG, each read into the terms of a drawing."""
