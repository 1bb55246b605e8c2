"""Where on a cluster the models go."""

from collections.abc import Mapping
from math import ceil
from typing import NamedTuple

from more_itertools import divide

MAX_CORES = 8  # to one model on CPUs: more threads would queue for its process's GIL


class Slot(NamedTuple):
    node: str
    number: int
    gpus: int
    batch: int
    """Inputs in one call."""
    calls: int
    """Calls that run at once."""
    threads: int
    """Threads that each call may use."""


def slots_on(nodes: Mapping[str, Mapping[str, float]]) -> list[Slot]:
    """Given each node's resources: one slot to a GPU or, if there is none at all, to a group of cores.

    The two are not used together, because their arithmetic differs and chance would pick one for each paper.
    """
    with_gpus = any(has.get("GPU") for has in nodes.values())
    slots = []
    for node, has in nodes.items():
        cpus, gpus = int(has.get("CPU", 0)), int(has.get("GPU", 0))
        if with_gpus:
            slots += [Slot(node, n, 1, batch=64, calls=2, threads=max(1, cpus // gpus)) for n in range(gpus)]
        elif cpus:
            groups = map(list, divide(ceil(cpus / MAX_CORES), range(cpus)))
            slots += [
                Slot(node, n, 0, batch=3, calls=len(cores), threads=1) for n, cores in enumerate(groups)
            ]
    return slots
