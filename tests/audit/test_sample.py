import json
import random
import shutil
from collections import Counter

import pytest
from click.testing import CliRunner

from audits import TESTER, audit_of, label_truly, population, ten_papers
from diagrambank_cli.main import main
from diagrambank_common.errors import UserError
from diagrambank_release.audit.folder import Audit
from diagrambank_release.audit.report import measure
from diagrambank_release.audit.sample import choose, draw
from diagrambank_release.format.release import Release
from diagrambank_release.maintain.removal import take_down
from made_up_rows import archive_of, files_of, paper, picture, release_of

ROWS = population(3000, 0.1, random.Random(0))


def test_a_seed_gives_one_sample_whatever_the_order_of_the_rows():
    assert choose(ROWS, 200, 1) == choose(ROWS[::-1], 200, 1)
    assert choose(ROWS, 200, 1)[1] != choose(ROWS, 200, 2)[1]


def test_every_path_is_sampled_and_each_venue_gets_its_share():
    strata, chosen = choose(ROWS, 200, 0)
    assert len({row["figure_id"] for row in chosen}) == 200
    assert {row["cascade_path"] for row in chosen} == {row["cascade_path"] for row in ROWS}
    assert 80 <= sum(row["fate"] == "kept" for row in chosen) <= 120
    largest = max(strata, key=lambda stratum: stratum.figures)
    members = [r for r in ROWS if (r["cascade_path"], r["clip_label"]) == (largest.cascade_path, "plot")]
    drawn = Counter(row["venue"] for row in chosen if row["figure_id"] in largest.sampled)
    for venue, figures in Counter(row["venue"] for row in members).items():
        assert abs(drawn[venue] - len(largest.sampled) * figures / largest.figures) < 1


def test_the_order_does_not_follow_the_verdict():
    fates = [row["fate"] for row in choose(ROWS, 400, 0)[1]]
    assert 170 < sum(map(str.__ne__, fates, fates[1:])) < 230


def test_too_small_a_sample_is_refused():
    with pytest.raises(UserError, match="--size of at least"):
        choose(ROWS, 3, 0)


def test_dropped_and_link_only_figures_get_their_own_images(tmp_path):
    _, audit = audit_of(tmp_path, ten_papers())
    assert len(audit.sample.items) == 20
    for item in audit.sample.items:
        assert (audit.folder / item.image).read_bytes() == picture(item.figure_id.replace("_fig", "/"))
    assert "Do not share" in (audit.folder / "DO-NOT-SHARE.txt").read_text()
    assert (audit.folder / ".gitignore").read_text() == "*\n"
    assert "kept" not in (audit.folder / "sheet.csv").read_text()


def test_the_release_supplies_the_images_that_it_holds(tmp_path):
    audit = draw(release_of(tmp_path / "bank", [paper("a")]), tmp_path / "audit", {}, size=5)
    assert (audit.folder / audit.sample.items[0].image).read_bytes() == picture("a/1")


def test_what_was_taken_down_is_counted_but_shown_to_no_labeller(tmp_path):
    papers = [paper("gone"), paper("stays", {}, {})]
    take_down(folder := release_of(tmp_path / "bank", papers).folder, "gone", "asked", "images")
    archives = {"gone": [archive_of(tmp_path / "gone.zip", papers[0]["figures"])]}
    audit = draw(Release.open(folder), tmp_path / "audit", archives, size=5)
    assert picture("gone/1") not in files_of(audit.folder).values()
    with audit.editing(TESTER) as labels:
        labels |= {item.figure_id: "diagram" for item in audit.sample.items}
    report = measure(audit.sample, audit.all_labels())
    assert (report["figures"], report["sampled"], report["labelled"]) == (3, 2, 2)
    assert report["views"][0]["precision"]["estimate"] is None  # a third of it may go either way


def test_a_missing_image_is_an_error_that_leaves_nothing(tmp_path):
    release = release_of(tmp_path / "bank", ten_papers())
    with pytest.raises(UserError, match=r"images of 15 sampled figures.*--work"):
        draw(release, tmp_path / "out" / "audit", {}, size=400)
    assert list((tmp_path / "out").iterdir()) == []


def test_an_audit_is_never_overwritten_or_put_in_the_release(tmp_path):
    release, audit = audit_of(tmp_path, ten_papers())
    label_truly(audit)
    before = files_of(tmp_path)
    with pytest.raises(UserError, match="replaces nothing"):
        draw(release, audit.folder, {}, size=400)
    with pytest.raises(UserError, match="inside the release"):
        draw(release, release.folder / "audit", {}, size=400)
    assert files_of(tmp_path) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"format": 1', '"format": 2'), "upgrade diagrambank"),
        (lambda text: text[:50], "sample.json is damaged"),
        (lambda text: text.replace("images/00001.webp", "../secret.webp"), "sample.json is damaged"),
    ],
)
def test_a_newer_or_damaged_sample_is_refused(tmp_path, change, message):
    _, audit = audit_of(tmp_path, ten_papers())
    path = audit.folder / "sample.json"
    path.write_text(change(path.read_text()))
    with pytest.raises(UserError, match=message):
        label_truly(Audit(audit.folder))


def test_an_audit_of_format_1_opens(tmp_path):
    (tmp_path / "labels").mkdir()
    (tmp_path / "sample.json").write_text("""{"format": 1, "population": "0", "seed": 0, "incomplete": [],
      "strata": [{"fate": "kept", "cascade_path": "head_confident", "rejected": false, "figures": 9,
                  "selected": {"cascade_release": 9}, "sampled": ["a"]}],
      "items": [{"figure_id": "a", "caption": "", "image": "images/1.webp",
                 "selected_by": ["cascade_release"]}]}""")
    (tmp_path / "labels" / "tester-9bba5c53.json").write_text(
        '{"format": 1, "labeller": {"name": "Tester", "kind": "person"}, "labels": {"a": "diagram"}}'
    )
    assert Audit(tmp_path).labels_of(TESTER).labels == {"a": "diagram"}
    result = CliRunner().invoke(main, ["audit", "report", "--audit", str(tmp_path), "--no-card", "--json"])
    assert json.loads(result.output)["views"][0]["precision"] == {"estimate": 1, "low": 0.025, "high": 1}


def test_the_commands_audit_the_built_sample(built_sample, desk):
    def run(*arguments):
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == 0, result.output
        return result.output

    shutil.copytree(built_sample / "diagrambank", desk / "diagrambank")
    run("audit", "sample")
    sheet = (desk / "diagrambank-audit" / "sheet.csv").read_text()
    (desk / "labels.csv").write_text(sheet.replace(",,images/", ",diagram,images/"))
    run("audit", "label", "--model", "yes-sayer", "--csv", "labels.csv")
    assert "cascade_release" in run("audit", "report")
    assert "yes-sayer (a model" in (desk / "diagrambank" / "README.md").read_text()
    assert "<polyline" in (desk / "diagrambank-audit" / "sweep.svg").read_text()
    assert "is sound" in run("verify")
