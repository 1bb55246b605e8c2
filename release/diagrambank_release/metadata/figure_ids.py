"""A figure's id is `<paper>_fig<place>`. Its place is its number, with `_2` for a second of that number."""

from collections import Counter
from collections.abc import Iterable, Iterator


def joined(paper: str, place: str) -> str:
    return f"{paper}_fig{place}"


def paper_and_place(figure_id: str) -> tuple[str, str]:
    return figure_id.rpartition("_fig")[::2]


def told_apart(names: Iterable[str]) -> Iterator[str]:
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}_{seen[name]}"
