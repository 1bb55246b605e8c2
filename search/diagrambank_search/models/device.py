"""Where torch's work runs."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
_ONE_THREAD = ThreadPoolExecutor(1, "model")


def on_device(work: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """Torch aborts if several threads use Apple's GPU, so there all models load and run on one."""
    from diagrambank_builder.classify.model import precision

    if precision.best_device() == "mps":
        return _ONE_THREAD.submit(work, *arguments, **options).result()
    return work(*arguments, **options)
