"""Run extraction and classification on Ray."""
