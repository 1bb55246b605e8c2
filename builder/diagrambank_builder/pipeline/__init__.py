"""The steps of a build, which `build.py` puts in order."""
