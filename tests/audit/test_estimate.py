import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from audits import labels_of, population, sample_of
from diagrambank_common.errors import UserError
from diagrambank_release.audit.conclude import counts_lines, precision_of_counts
from diagrambank_release.audit.estimate import Count, normal_share, share_of_counts
from diagrambank_release.audit.report import measure


def test_the_papers_counts_give_the_papers_figure(shared):
    precision = precision_of_counts(shared / "paper-data" / "path_counts.csv")
    assert tuple(precision["normal"].values()) == pytest.approx((0.936650, 0.901140, 0.972161), abs=1e-6)
    assert "93.67% [90.11, 97.22]" in next(counts_lines(precision))
    assert precision["gamma"]["estimate"] == pytest.approx(0.936650, abs=1e-6)


def test_the_normal_interval_by_hand():
    # Variance: (1/4)² × 0.9 × 0.25 / 9, and nothing from the stratum that was labelled whole.
    share = normal_share([Count(100, 10, 5), Count(300, 300, 150)])
    assert share == pytest.approx((0.5, 0.5 - 0.0774744, 0.5 + 0.0774744))


@pytest.mark.parametrize("row", ["10,20,5", "10,1,1", "10,5,6", "10,5,", "10,5,2.5"])
def test_impossible_counts_name_their_line(tmp_path, row):
    (tmp_path / "counts.csv").write_text(f"population,sample_n,tp\n{row}\n")
    with pytest.raises(UserError, match="line 2"):
        precision_of_counts(tmp_path / "counts.csv")


@given(st.integers(1, 300), st.floats(0, 1))
def test_one_stratum_gives_clopper_and_pearsons_interval(labelled, rate):
    right = round(labelled * rate)
    exact = binomtest(right, labelled).proportion_ci()
    assert share_of_counts([Count(10_000, labelled, right)])[1:] == pytest.approx(exact, abs=1e-6)


@given(
    st.lists(st.tuples(st.integers(0, 10**6), st.integers(1, 200), st.floats(0, 1)), min_size=1, max_size=12)
)
def test_an_interval_has_width_and_holds_its_estimate(strata):
    share = share_of_counts([Count(n + more, n, round(n * rate)) for more, n, rate in strata])
    assert 0 <= share.low <= share.estimate <= share.high <= 1
    assert share.low < share.high


@pytest.mark.parametrize(
    ("error_rate", "size", "labelled"),
    [(0.01, 60, 60), (0.3, 60, 60), (0.1, 14, 14), (0.1, 60, 8)],
    ids=["often no error", "many errors", "one label a stratum", "unlabelled strata"],
)
def test_intervals_cover_the_truth(error_rate, size, labelled):
    rows = population(600, error_rate, random.Random(1))
    found = sum(row["diagram"] and row["fate"] == "kept" for row in rows)
    precision = found / sum(row["fate"] == "kept" for row in rows)
    truth = {"precision": precision, "recall": found / sum(row["diagram"] for row in rows)}
    covered = dict.fromkeys(truth, 0)
    for seed in range(60):
        sample = sample_of(rows, size, seed)
        view = measure(sample, [labels_of(rows, sample.items[:labelled])])["views"][0]
        for rate in truth:
            assert view[rate]["low"] < view[rate]["high"]
            covered[rate] += view[rate]["low"] <= truth[rate] <= view[rate]["high"]
    assert min(covered.values()) >= 57


def test_the_normal_interval_fails_where_errors_are_rare_and_the_gamma_one_does_not():
    chance = np.random.default_rng(0)
    strata = [(46_500, 100, 0.99), (3_600, 75, 0.95), (1_900, 125, 0.9), (5_100, 200, 0.99)]
    truth = sum(size * rate for size, _, rate in strata) / 57_100
    audits = [[Count(size, n, chance.binomial(n, rate)) for size, n, rate in strata] for _ in range(2000)]

    def coverage(estimator):
        return np.mean([low <= truth <= high for _, low, high in map(estimator, audits)])

    assert coverage(normal_share) < 0.7
    assert coverage(share_of_counts) > 0.95
