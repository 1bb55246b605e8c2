"""Labels and credits, made fit for any file."""

import re

# XML refuses most of these, UTF-8 the surrogates, and the rest can end a comment.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
# Pandoc's rule, by which "$5 or $10" is no maths.
MATHS = re.compile(r"\$\$([^$]{1,200})\$\$|\$(?!\s)([^$]{1,200})(?<!\s)\$(?!\d)")


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def lines_of(label: str | None) -> list[str]:
    return [one_line(line) for line in (label or "").splitlines()]
