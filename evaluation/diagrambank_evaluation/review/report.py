"""One page with each prediction beside its reference, worst first. It needs no other file."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from jinja2 import Environment, PackageLoader, StrictUndefined

from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import replacing
from diagrambank_common.files.outputs import require_outside
from diagrambank_evaluation.results import Evaluation
from diagrambank_evaluation.review.views import View

_MARK = b'<meta name="generator" content="diagrambank evaluate">'


def require_replaceable(page: Path, release: str | Path) -> None:
    """Only an earlier report is ever replaced."""
    require_outside(page, release)
    if page.is_file():
        with page.open("rb") as file:
            if _MARK in file.read(200):
                return
    if page.exists():
        raise UserError(f"{page} exists already, and is no report: name a new file, such as report.html")


def write_report(page: Path, result: Evaluation, views: Sequence[View]) -> None:
    def merit(view: View) -> float:
        """The mean of the scores that such a prediction can earn."""
        figure = view.figure
        scores = [s for name, s in figure.scores.items() if figure.has_picture or name != "image_similarity"]
        return fmean(scores) if scores else float(bool(figure.file) and not figure.fault)

    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["base64"] = lambda data: b64encode(data).decode()
    parts = templates.get_template("report.html").generate(result=result, views=sorted(views, key=merit))
    with replacing(page) as out:
        out.writelines(part.encode(errors="replace") for part in parts)
