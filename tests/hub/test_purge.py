import re

import pytest

from diagrambank_common.errors import UserError
from diagrambank_release.hub.pull import pull
from diagrambank_release.hub.purge import carry_out, plan_purge
from diagrambank_release.hub.push import push
from diagrambank_release.reports.verify import verify
from hub_steps import REPO, images_in, run, take_down
from made_up_rows import paper, picture, release_of


def lingers(hub):
    return picture("seen/1") in images_in(hub.repos[REPO].blobs.values())


@pytest.fixture
def taken_down(hub, ada):
    take_down(ada, "seen")
    push(ada, REPO)
    return ada


def test_a_purge_asks_first_and_leaves_only_the_current_release(hub, taken_down, bo):
    pull(REPO, bo, metadata_only=True)
    release_of(bo, [paper("bos", year=2025)])
    current = hub.files(REPO)
    purge = ["purge", REPO, "--release", taken_down]
    assert "These tags are deleted: v1" in run(*purge, "--dry-run").output
    assert run(*purge, input="n\n").exit_code == run(*purge).exit_code == 1
    assert lingers(hub)

    assert "tagged v2" in run(*purge, input="y\n").output
    assert not lingers(hub)
    assert hub.files(REPO) == current and hub.repos[REPO].tags == {"v2": hub.head(REPO)}
    assert push(taken_down, REPO).uploads == {}

    # The other maintainer's commit is gone, but not their work.
    with pytest.raises(UserError, match=re.escape(f"run `diagrambank pull {REPO} --out {bo}`, and push")):
        push(bo, REPO)
    pull(REPO, bo)
    assert push(bo, REPO).tag == "v3" and verify(bo) == []


def test_a_takedown_must_be_pushed_first(hub, ada):
    take_down(ada, "seen")
    assert "push it before you purge" in run("purge", REPO, "--release", ada, "--yes").output


def test_a_push_while_the_user_decides_stops_the_purge(hub, taken_down):
    plan = plan_purge(REPO, taken_down)
    release_of(taken_down, [paper("new")])
    push(taken_down, REPO)
    with pytest.raises(UserError, match="changed meanwhile"):
        carry_out(plan, taken_down)
    assert list(hub.repos[REPO].tags) == ["v1", "v2", "v3"] and lingers(hub)


def test_a_purge_that_is_cut_short_is_finished_by_a_rerun(hub, taken_down):
    hub.before = lambda method, path: ({"error": "down"}, 400) if path.endswith("lfs-files/batch") else None
    assert run("purge", REPO, "--yes").exit_code == 1
    hub.before = lambda method, path: None
    assert run("purge", REPO, "--yes").exit_code == 0
    assert not lingers(hub) and hub.repos[REPO].tags == {"v2": hub.head(REPO)}
