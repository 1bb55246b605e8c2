"""Shares estimated from a stratified sample, with 95% intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from scipy.special import betaincinv

TAIL = 0.025
MAX_GUESS = 0.02  # no estimate is given if figures that nobody labelled could move it by more


class Share(NamedTuple):
    estimate: float | None
    low: float
    high: float


class Count(NamedTuple):
    """A stratum: how many figures it has, how many were labelled, and how many of those were right."""

    population: int
    labelled: int
    right: int


def normal_share(strata: Sequence[Count]) -> Share:
    """The paper's estimator. Its interval is too narrow when errors are few, so no release quotes it."""
    total = sum(stratum.population for stratum in strata)
    share = variance = 0.0
    for population, labelled, right in strata:
        weight, rate = population / total, right / labelled
        share += weight * rate
        variance += weight**2 * (1 - labelled / population) * rate * (1 - rate) / (labelled - 1)
    margin = NormalDist().inv_cdf(1 - TAIL) * sqrt(variance)
    return Share(share, max(0, share - margin), min(1, share + margin))


@dataclass(frozen=True)
class Side:
    """What one stratum holds for a share, or against it."""

    weight: float
    """How many figures each labelled one stands for."""
    seen: int
    """Labelled figures that are on this side."""
    unknown: int
    """Figures without a label that may be."""
    room: int
    """The most figures that the whole stratum could have on this side."""


def share(right: Sequence[Side], wrong: Sequence[Side]) -> Share:
    """right / (right + wrong). On one stratum, the interval is Clopper and Pearson's."""
    seen_right, seen_wrong = (sum(side.weight * side.seen for side in sides) for sides in (right, wrong))
    may_be_right, may_be_wrong = (sum(side.weight * side.unknown for side in s) for s in (right, wrong))
    estimate = None
    if seen := seen_right + seen_wrong:
        least, most = seen_right / (seen + may_be_wrong), 1 - seen_wrong / (seen + may_be_right)
        estimate = seen_right / seen if most - least <= MAX_GUESS else None
    return Share(estimate, _lower_bound(right, wrong), 1 - _lower_bound(wrong, right))


def share_of_counts(strata: Sequence[Count]) -> Share:
    return share(
        [Side(size / labelled, right, 0, size) for size, labelled, right in strata],
        [Side(size / labelled, labelled - right, 0, size) for size, labelled, right in strata],
    )


def _lower_bound(right: Sequence[Side], wrong: Sequence[Side]) -> float:
    """Each side's total is taken as gamma-distributed, which makes their ratio a scaled beta.

    The wrong side gets all that is unknown, and one more figure wherever that would weigh most:
    so a stratum that showed no error is never taken to have none.
    """
    missed = max((min(side.weight, side.room) for side in wrong), default=0)
    good = _gamma([(side.weight, side.seen) for side in right])
    bad = _gamma([(side.weight, side.seen + side.unknown) for side in wrong] + [(missed, 1)])
    if not good or not bad:
        return 1.0 if good else 0.0
    quantile = float(betaincinv(good.shape, bad.shape, TAIL))
    return good.scale * quantile / (good.scale * quantile + bad.scale * (1 - quantile))


class _Gamma(NamedTuple):
    shape: float
    scale: float


def _gamma(counts: Sequence[tuple[float, int]]) -> _Gamma | None:
    """The gamma distribution with the mean and variance of a weighted sum of counts."""
    mean = sum(weight * count for weight, count in counts)
    variance = sum(weight**2 * count for weight, count in counts)
    return _Gamma(mean**2 / variance, variance / mean) if mean else None
