from pathlib import Path

from diagrambank_release.format.release import Release
from fake_hub import serving
from hub_steps import REPO, run


def succeed(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.output


def test_the_documented_steps_merge_two_maintainers_builds(desk):
    first, second, third = sorted(Path("pdfs").glob("*.pdf"))[:3]
    with serving(desk) as hub:
        succeed("build", first, "--out", "ada")
        succeed("push", REPO, "--release", "ada")
        succeed("pull", REPO, "--metadata-only")
        succeed("build", second, "--out", "ada")
        succeed("push", REPO, "--release", "ada")

        (shared,) = Release.open(Path("diagrambank")).papers
        succeed("build", third)
        succeed("takedown", shared, "--reason", "asked by the author")
        assert "has changed since" in run("push", REPO).output
        succeed("pull", REPO, "--metadata-only", "--force")
        succeed("build", third)
        succeed("push", REPO)

        succeed("pull", REPO, "--out", "ada")
        assert list(hub.repos[REPO].tags) == ["v1", "v2", "v3"]
    succeed("build", first, second, third, "--out", "all")
    succeed("takedown", shared, "--reason", "asked by the author", "--release", "all")
    merged, at_once = (Release.open(Path(name)).manifest for name in ("ada", "all"))
    assert merged.counts.papers == 3 and merged.shards == at_once.shards
