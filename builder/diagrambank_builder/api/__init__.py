"""Extraction and classification without a release, for Python and for `diagrambank extract`."""
