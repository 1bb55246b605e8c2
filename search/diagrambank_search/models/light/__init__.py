"""The default models in NumPy, over their mapped weights. They embed a request, or one new paper, in less
time than torch takes to import. Any other model, and any long job, is left to its own library."""
