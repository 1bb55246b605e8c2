"""R@1, R@10 and MRR of each search mode, on requests that each have one right figure.

    diagrambank build ../shared/bench/papers ../shared/bench/wide --private --out /tmp/real
    python -m benchmarks.quality.search /tmp/real ../shared/bench

The `held out` half had no part in choosing the weights. A right figure that the release lacks is a miss.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from diagrambank import sha256
from diagrambank_common.files.atomic import sha256_of
from diagrambank_search.query.request import MODES
from diagrambank_search.searcher import Searcher


def halves(bench: Path) -> dict[str, list[dict]]:
    """Split by a hash of the paper's file name, so that a paper's requests stay together."""
    requests = [json.loads(line) for line in (bench / "queries.jsonl").read_text().splitlines()]
    requests.sort(key=lambda request: sha256(request["file"].encode()))
    return {"tuning": requests[: len(requests) // 2], "held out": requests[len(requests) // 2 :]}


def rank_of(searcher: Searcher, request: dict, mode: str, bench: Path) -> float:
    right = (sha256_of(bench / "papers" / request["file"]), request["page"] + 1, request["number"])
    hits = searcher.search(request["query"], mode=mode, k=10)
    found = [(hit.pdf_sha256, hit.page, hit.figure_number) for hit in hits]
    return found.index(right) + 1 if right in found else np.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("release", type=Path)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--tuning-only", action="store_true", help="leave the held-out half unseen")
    args = parser.parse_args()
    searcher, parts = Searcher(args.release), halves(args.bench)
    if args.tuning_only:
        del parts["held out"]
    print(f"{len(searcher.index)} rows\n\n| mode | requests | R@1 | R@10 | MRR@10 |\n|---|---|---|---|---|")
    for mode in MODES:
        ranks = {name: [rank_of(searcher, r, mode, args.bench) for r in part] for name, part in parts.items()}
        ranks["all"] = [rank for part in ranks.values() for rank in part]
        for name, part in ranks.items():
            at = np.array(part)
            figures = " | ".join(f"{share.mean():.3f}" for share in (at == 1, at <= 10, 1 / at))
            print(f"| {mode} | {name} ({len(at)}) | {figures} |")


if __name__ == "__main__":
    main()
