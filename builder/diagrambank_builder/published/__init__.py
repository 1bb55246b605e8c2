"""The dataset as the DiagramBank paper published it: `data.jsonl` and its tarballs."""
