"""Time the whole `build` beside the paper's pipeline, in one run, and score what it selects.

python benchmarks/build.py ../shared/bench
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The paper's pipeline before its VLM stage, on two cores, as a multiple of the yardstick.
PAPER = 1.8
DIAGRAMBANK = Path(sys.executable).with_name("diagrambank")


def timed(*command: object) -> tuple[float, dict]:
    start = time.perf_counter()
    output = subprocess.run([*map(str, command)], check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - start, json.loads(output.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the folder with papers/, yardstick.py and score.py")
    bench = parser.parse_args().bench
    papers = bench / "papers"
    _, stick = timed(sys.executable, bench / "yardstick.py", papers, "--clip")
    yardstick = stick["render"] + stick["clip"]
    print(f"yardstick: render {stick['render']} s + clip {stick['clip']} s")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "diagrambank")
        build = (
            DIAGRAMBANK,
            "build",
            papers,
            "--private",
            "--json",
            "--out",
            out,
            "--work",
            Path(folder, "work"),
        )
        seconds, _ = timed(*build)
        ratio = seconds / yardstick
        print(
            f"build: {seconds:.1f} s = {ratio:.2f} × the yardstick, {PAPER / ratio:.1f} × the paper's speed"
        )
        print(f"rerun: {timed(*build)[0]:.1f} s")
        print(f"verify: {timed(DIAGRAMBANK, 'verify', out, '--json')[0]:.1f} s")
        print(json.dumps(timed(sys.executable, bench / "score.py", "selection", papers, out)[1]))


if __name__ == "__main__":
    main()
