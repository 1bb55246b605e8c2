"""Train a head for an open_clip encoder, and print its accuracy on papers that it had not seen.

    python -m scripts.head ../shared/bench/training.parquet ../shared/bench/wide --out head.safetensors

A table has one figure a row: `image`, `width` and `height` (of the crop as rendered), `caption`, `paper`,
`type` (diagram, plot, photo or other; any other row is left out) and, for diagrams, `subtype`.
A folder has PDFs, and a truth.jsonl with each figure's `file`, `page` (from 0), `kind` ("figure"), `number`,
`bbox`, `type` and `subtype`. A third of its papers are scored apart before the head learns from them too.
"""

import argparse
import json
import sys
from pathlib import Path

from diagrambank_builder.classify.settings import DEFAULT_MODEL, Settings, pin
from diagrambank_common.errors import UserError

from .figures import read_figures
from .report import report
from .training import train


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", type=Path, nargs="+", help="Parquet tables, or folders of labelled PDFs")
    parser.add_argument("--test", type=Path, action="append", default=[], help="one that is only scored")
    parser.add_argument("--out", type=Path, required=True, help="where to write the head")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="as in a recipe's [classify] table")
    parser.add_argument("--resize", default="squash", choices=["squash", "crop"])
    parser.add_argument(
        "--cache", type=Path, default=Path(".diagrambank/features"), help="for encoded images"
    )
    args = parser.parse_args(arguments)
    figures = read_figures(args.sources, args.test)
    head, scores = train(
        figures, pin(Settings(model=args.model, resize=args.resize, head="none")), args.cache
    )
    head.save(args.out)
    print(json.dumps(report(figures.assign(scores=scores))))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except UserError as error:
        sys.exit(str(error))
