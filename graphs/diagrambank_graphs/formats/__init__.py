"""The files that a diagram can be written as.

`mermaid`, `dot` and `json` hold a graph alone. `drawio` and `pptx` hold the whole figure, by way of `canvas`.
"""
