"""Every timing. `python -m benchmarks --help` starts with those of the commands and the Python API."""

import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests" / "support"))  # for its made-up data and loopback services
