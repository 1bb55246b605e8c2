"""`Garcia Lopez, Maria` is one person and `Ann Lee, Mausam` are two. Only the paper can tell which."""

from collections.abc import Sequence

from slugify import slugify

from diagrambank import Row


def with_names_as_printed(stated: Row, printed: Sequence[str] | None) -> Row:
    """Two stated authors become one where they are the family and given names of a `printed` author."""
    known, names = {*map(_folded, printed or ())}, list[str]()
    for name in stated.get("authors") or ():
        if names and _is_one_person(_folded(names[-1]), _folded(name), known):
            names[-1] = f"{name} {names[-1]}"
        else:
            names.append(name)
    return stated | {"authors": names} if names else stated


def _is_one_person(family: str, given: str, known: set[str]) -> bool:
    """The page may have only an initial of the given name."""
    if not (family and given) or family in known or given in known:
        return False
    return any(name.endswith(family) and name[0] == given[0] for name in known)


def _folded(name: str) -> str:
    return slugify(name, separator="")
