import random

import pytest
from sklearn.metrics import cohen_kappa_score

from audits import TESTER, audit_of, label_truly, labels_of, population, sample_of, ten_papers
from diagrambank_common.errors import UserError
from diagrambank_release.audit.conclude import conclude, report_lines
from diagrambank_release.audit.folder import Labeller, Labels
from diagrambank_release.audit.report import measure
from diagrambank_release.audit.sheets import add_labels
from diagrambank_release.format.release import Release
from diagrambank_release.reports.verify import verify
from diagrambank_release.write.assemble import amend
from made_up_rows import PLOT, files_of, paper, release_of

ROWS = population(400, 0.2, random.Random(0))
MODEL = Labeller(name="vlm", kind="model")
NO_CLAIM = "claims no precision or recall of its own"


def card_of(release):
    return (release.folder / "README.md").read_text()


def main_view(report):
    return report["views"][0]


@pytest.mark.parametrize(
    ("name", "selects"),
    [
        ("cascade_release", lambda row: row["fate"] == "kept"),
        ("all_clip", lambda row: row["clip_label"] == "diagram"),
        ("high_confidence", lambda row: row["clip_label"] == "diagram" and row["clip_confidence"] >= 0.85),
        (
            ("clip_confidence", 0.6),
            lambda row: row["clip_label"] == "diagram" and row["clip_confidence"] >= 0.6,
        ),
        (("diagram_probability", 0.3), lambda row: row["diagram_probability"] >= 0.3),
    ],
)
def test_labelling_every_figure_gives_the_true_rates(name, selects):
    sample = sample_of(ROWS, 400, 0)
    report = measure(sample, [labels_of(ROWS, sample.items)])
    rates = {r.get("view") or (r["score"], r["threshold"]): r for r in report["views"] + report["sweep"]}[
        name
    ]
    found = sum(row["diagram"] for row in filter(selects, ROWS))
    assert rates["figures"] == sum(map(selects, ROWS))
    assert rates["precision"]["estimate"] == round(found / rates["figures"], 4)
    assert rates["recall"]["estimate"] == round(found / sum(row["diagram"] for row in ROWS), 4)


def test_leaving_the_errors_unlabelled_does_not_flatter():
    sample = sample_of(ROWS, 400, 0)
    honest = labels_of(ROWS, sample.items)
    errors = {row["figure_id"] for row in ROWS if row["diagram"] != (row["fate"] == "kept")}
    picky = labels_of(ROWS, [item for item in sample.items if item.figure_id not in errors])
    claimed, true = (main_view(measure(sample, [labels]))["precision"] for labels in (picky, honest))
    assert claimed["estimate"] is None
    assert claimed["low"] == true["low"]


def test_without_labels_of_dropped_figures_recall_is_unknown():
    sample = sample_of(ROWS, 100, 0)
    kept = [item for item in sample.items if "cascade_release" in item.selected_by]
    view = main_view(measure(sample, [labels_of(ROWS, kept)]))
    assert view["precision"]["estimate"] > 0.6
    assert view["recall"]["estimate"] is None
    assert view["recall"]["low"] < 0.2


def test_people_outrank_models_and_their_ties_go_against_the_cascade():
    sample = sample_of(ROWS, 100, 0)

    def saying(label, name, kind="person"):
        labels = {item.figure_id: label for item in sample.items}
        return Labels(labeller=Labeller(name=name, kind=kind), labels=labels)

    def precision(*labellers):
        return main_view(measure(sample, labellers))["precision"]["estimate"]

    assert precision(saying("diagram", "a"), saying("plot", "m", "model"), saying("plot", "n", "model")) == 1
    assert precision(saying("diagram", "a"), saying("plot", "b")) == 0
    assert precision(saying("diagram", "a"), saying("plot", "b"), saying("diagram", "c")) == 1
    assert precision(saying("unsure", "a")) is None


def test_agreement_is_cohens_kappa():
    sample = sample_of(ROWS, 100, 0)
    one = labels_of(ROWS, sample.items)
    other = labels_of([row | {"diagram": row["fate"] == "kept"} for row in ROWS], sample.items[:80], MODEL)
    report = measure(sample, [one, other])
    [pair] = report["agreement"]
    kappa = cohen_kappa_score(list(one.labels.values())[:80], list(other.labels.values()))
    assert (pair["figures"], pair["kappa"]) == (80, round(kappa, 4))
    assert any(line.startswith("Tester and vlm") for line in report_lines(report))


def test_the_card_gives_the_rates_and_who_labelled(tmp_path):
    release, audit = audit_of(tmp_path, ten_papers())
    assert NO_CLAIM in card_of(release)
    label_truly(audit, MODEL)
    conclude(audit, release)
    card = card_of(release)
    assert "| `cascade_release` | 10 | 90.0% [55.5, 99.8] | 90.0% [55.5, 99.8] |" in card
    assert "vlm (a model, 20 labels)" in card
    assert "no person checked" in card
    assert Release.open(release.folder).manifest.files["plot-sweep"].path in card
    assert Release.open(release.folder).manifest.shards == release.manifest.shards
    assert verify(release.folder) == []


@pytest.mark.parametrize("when", ["before", "after"])
def test_overruling_exactly_the_errors_does_not_flatter(tmp_path, when):
    overrules = {"p0_fig1": "dropped", "p1_fig2": "kept"}
    release, audit = audit_of(tmp_path, ten_papers(), overrules=overrules if when == "before" else {})
    label_truly(audit)
    conclude(audit, release)
    release = release_of(release.folder, ten_papers(), overrules=overrules)
    assert "| 90.0% [55.5, 99.8] | 90.0% [55.5, 99.8] |" in card_of(release)
    assert "a maintainer overruled (2)" in card_of(release)
    assert main_view(conclude(audit, release))["precision"]["estimate"] == 0.9


@pytest.mark.parametrize(
    "change",
    [
        paper("new"),
        paper("p0", PLOT, PLOT),
        paper("p0", {}, PLOT, decision="rejected"),
        paper("p0", {"looks": "x"}, PLOT),
    ],
    ids=["a new paper", "a new verdict", "a rejection", "a new crop"],
)
def test_the_card_stops_claiming_an_audit_that_no_longer_holds(tmp_path, change):
    release, audit = audit_of(tmp_path, ten_papers())
    label_truly(audit)
    conclude(audit, release)
    changed = release_of(release.folder, [change])
    assert NO_CLAIM in card_of(changed)
    assert "90.0%" not in card_of(changed)
    assert not list(release.folder.glob("assets/sweep*"))
    with pytest.raises(UserError, match="draw a new sample"):
        conclude(audit, changed)
    assert main_view(conclude(audit, None))["precision"]["estimate"] == 0.9


def test_a_corrected_title_or_licence_keeps_the_audit(tmp_path):
    release, audit = audit_of(tmp_path, ten_papers())
    label_truly(audit)
    conclude(audit, release)
    corrected = release_of(release.folder, [paper("p0", {}, PLOT, title="Better", license="MIT")])
    assert "90.0%" in card_of(amend(corrected))


def test_an_imported_release_claims_no_recall(tmp_path):
    release, audit = audit_of(tmp_path, [paper(f"p{n}", imported=True) for n in range(10)])
    label_truly(audit)
    report = conclude(audit, release)
    assert ([view["view"] for view in report["views"]], report["sweep"]) == (["cascade_release"], [])
    assert "| 90.0% [55.5, 99.8] | not measured |" in card_of(release)


@pytest.fixture
def audit(tmp_path):
    return audit_of(tmp_path, ten_papers())[1]


def test_no_labels_give_no_report(audit):
    with pytest.raises(UserError, match="no labels yet"):
        conclude(audit, None)


def test_labels_come_from_a_sheet_as_a_spreadsheet_saves_it(audit, tmp_path):
    text = "My labels\n\nFigure ID;Label\nP0_FIG1; Not a diagram\n;\np1_fig1;DIAGRAM\np2_fig1;\nx;plot\n"
    (tmp_path / "labels.csv").write_text(text, "utf-16", newline="\r\n")
    assert add_labels(audit, TESTER, tmp_path / "labels.csv") == (2, 1)
    assert add_labels(audit, TESTER, tmp_path / "labels.csv") == (0, 1)
    assert audit.labels_of(TESTER).labels == {"p0_fig1": "other", "p1_fig1": "diagram"}


def test_ids_that_differ_only_in_case_keep_their_own_labels(tmp_path):
    _, audit = audit_of(tmp_path, [paper("aB"), paper("Ab")])
    (tmp_path / "labels.csv").write_text("figure_id,label\naB_fig1,plot\nAb_fig1,diagram\n")
    add_labels(audit, TESTER, tmp_path / "labels.csv")
    assert audit.labels_of(TESTER).labels == {"aB_fig1": "plot", "Ab_fig1": "diagram"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("p2_fig1,diagram\np0_fig1,diagram", "line 3 .* never overwritten"),
        ("p2_fig1,diagram\np3_fig1,chart", "line 3 has the label 'chart'"),
        ("p2_fig1,diagram\n,plot", "line 3 has a label but no figure_id"),
        ("elsewhere,diagram", "labels no sampled figure"),
    ],
)
def test_a_bad_sheet_changes_nothing(audit, tmp_path, rows, message):
    with audit.editing(TESTER) as labels:
        labels["p0_fig1"] = "plot"
    before = files_of(audit.folder)
    (tmp_path / "labels.csv").write_text(f"figure_id,label\n{rows}\n")
    with pytest.raises(UserError, match=message):
        add_labels(audit, TESTER, tmp_path / "labels.csv")
    assert files_of(audit.folder) == before


def test_a_labeller_is_a_person_or_a_model_for_good(audit):
    for person, model in [(None, None), ("a", "b"), (" ", None)]:
        with pytest.raises(UserError, match="--person NAME or --model NAME"):
            Labeller.named(person, model)
    label_truly(audit, MODEL)
    with pytest.raises(UserError, match="has labelled as a model"):
        audit.labels_of(Labeller.named("VLM", None))
    label_truly(audit, Labeller.named("../../李", None))
    assert len(audit.all_labels()) == 2
