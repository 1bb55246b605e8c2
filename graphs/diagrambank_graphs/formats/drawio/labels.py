"""A label as a cell's HTML, and the style that sets it."""

import re
from collections.abc import Sequence
from html import escape

from diagrambank_graphs.drawing import Run
from diagrambank_graphs.formats.canvas.items import Label
from diagrambank_graphs.formats.canvas.labels import FONTS
from diagrambank_graphs.formats.drawio.style import SCALE, Style, faint, pixels


def label_style(label: Label) -> Style:
    main = _main(label)
    return {
        "html": 1,
        "fontFamily": FONTS[main.family],
        "fontSize": round(main.size * SCALE, 1),
        "fontStyle": main.bold + 2 * main.italic,
        "fontColor": main.fill,
        "labelBackgroundColor": label.backdrop if label.backdrop and not label.angle else "none",
        "spacing": 0,
        **faint("textOpacity", label.opacity),
    }


def markup(label: Label, turn: float = 0) -> str:
    """`turn` is for a label whose cell is not turned with it."""
    main = _main(label)
    lines = ["".join(_run(run, main) for run in line.runs) for line in label.lines]
    rules = [[f"margin-top:{pixels(line.gap)}px"] if line.gap else [] for line in label.lines]
    if any(rules):
        html = " ".join(_tag("div", rule, line) for rule, line in zip(rules, lines, strict=True))
    else:
        html = " <br>".join(lines)  # the space keeps words apart for a search
    if not turn:
        return html
    backdrop = f"background-color:{label.backdrop or 'transparent'}"
    return _tag("div", [f"transform:rotate({turn:g}deg)", f"text-align:{label.align}", backdrop], html)


def _main(label: Label) -> Run:
    runs = [run for line in label.lines for run in line.runs]
    return min(runs, key=lambda run: (bool(run.rise), round(run.size), -len(run.text)))


def _run(run: Run, main: Run) -> str:
    html = re.sub("^ | $|(?<= ) ", "&nbsp;", escape(run.text, quote=False))
    differences = {
        f"font-family:{FONTS[run.family]}": run.family != main.family,
        f"font-size:{pixels(run.size)}px": abs(run.size - main.size) > 0.05 or run.rise,
        f"font-weight:{'bold' if run.bold else 'normal'}": run.bold != main.bold,
        f"font-style:{'italic' if run.italic else 'normal'}": run.italic != main.italic,
        f"color:{run.fill}": run.fill != main.fill,
        f"line-height:0;vertical-align:{pixels(run.rise)}px": run.rise,
    }
    rules = [rule for rule, differs in differences.items() if differs]
    return _tag("sup" if run.rise > 0 else "sub" if run.rise else "span", rules, html) if rules else html


def _tag(name: str, rules: Sequence[str], html: str) -> str:
    style = f' style="{escape(";".join(rules))}"' if rules else ""
    return f"<{name}{style}>{html}</{name}>"
