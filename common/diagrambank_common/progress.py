"""How long-running work tells its caller how far it has come."""

from collections.abc import Callable

# Called with a stage's name, the items done and the items in all.
Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    """The default `Progress`."""
