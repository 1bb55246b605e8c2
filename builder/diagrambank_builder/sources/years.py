"""Arguments that name a venue and its years, such as `ACL:2024` and `TMLR:2022-26`."""

import re

_VENUE_YEARS = re.compile(r"\s*([a-z][\w-]+): ?(\d{1,4})(?:[-–](\d{1,4}))?\s*", re.IGNORECASE)


def venue_and_years(argument: str) -> tuple[str, range] | None:
    if not (match := _VENUE_YEARS.fullmatch(argument)):
        return None
    name, *ends = match.groups(match[2])
    first, last = sorted(int(end) + (2000 if len(end) == 2 else 0) for end in ends)
    return name, range(first, last + 1)
