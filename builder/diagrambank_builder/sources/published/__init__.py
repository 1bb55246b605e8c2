"""The dataset that the DiagramBank paper published."""
