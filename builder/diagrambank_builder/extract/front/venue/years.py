"""Read the year that a notice gives, among its page numbers, volumes and other dates."""

import re
from collections.abc import Sequence

MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
# A meeting's days: "April 17–19", "17-19 April" or "July 31 – August 2"
DAYS = rf"(?:{MONTH} \d\d?(?:st|nd|rd|th)? ?[–-]+ ?(?:{MONTH} )?\d\d?|\b\d\d? ?[–-]+ ?\d\d?,? {MONTH})"
_FOUR_DIGITS = r"(?:19[5-9]|20[0-4])\d"
_IN_BRACKETS = re.compile(rf"[(/]({_FOUR_DIGITS})\)")
_YEAR = re.compile(
    rf"(?<![\d–/])(?<!\d[.-])(?<!pages )({_FOUR_DIGITS})(?:(?=-[01]\d-[0-3]\d\b(?!-))|(?![\d–-]|\.\d))"
)
_SHORT_YEAR = re.compile(r"[A-Z][A-Za-z]*(?: ?[’']|(?<=[A-Z]{2})-(?:20)?)(\d\d)\b")
_COPYRIGHT = re.compile(rf"(?:©|⃝|\([cC]\)|Copyright)\D{{0,60}}?({_FOUR_DIGITS})(?![\d–-])")
_DATE_LABEL = (
    r"(?i:dated?|published(?: online)?|preprint"
    r"|(?:this )?(?:version|draft(?: version)?)(?: of| was compiled on)?)"
)
_DATED = re.compile(
    rf"\(?(?:{_DATE_LABEL}[:.]? )?(?:\d\d? )?{MONTH},? (?:\d\d?(?:st|nd|rd|th)?, )?"
    rf"({_FOUR_DIGITS})\)?\.?$|{DAYS},? ({_FOUR_DIGITS})\b|(?i:vol)[^()]{{2,30}}?[ a-z]({_FOUR_DIGITS})$"
    rf"|({_FOUR_DIGITS}) ?年"
)


def year_in(text: str) -> int | None:
    if year := _IN_BRACKETS.search(text) or _YEAR.search(text):
        return int(year[1])
    return full_year(short[1]) if (short := _SHORT_YEAR.search(text)) else None


def copyright_year(notices: Sequence[str]) -> int | None:
    years = {int(year) for text in notices for year in _COPYRIGHT.findall(text)}
    return years.pop() if len(years) == 1 else None


def dated_year(lines: Sequence[str]) -> int | None:
    """The year of the first line that is a date: a report's, a meeting's or an issue's."""
    dates = filter(None, (_DATED.match(part) for line in lines for part in line.split(" | ")))
    return next((int(year) for date in dates for year in date.groups() if year), None)


def full_year(digits: str) -> int:
    return int(digits) + (1900 if digits > "70" else 2000)
