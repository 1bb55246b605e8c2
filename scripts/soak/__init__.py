"""Break real commands in many ways, and hold each to the promises of docs/faults.md.

A scenario is a module with a list of `CASES`, and a `trial(rig, case, chance)` that says what happened or
raises `Broken`.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))  # the fake Hub and judges
