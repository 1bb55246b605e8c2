"""What a maintainer has withheld stays withheld, whichever release they go on in."""

import json
import shutil
from pathlib import Path

import pymupdf
import pytest

import diagrambank
from diagrambank_builder.build import Options, build
from diagrambank_release.format.release import Release
from diagrambank_release.hub.pull import pull
from diagrambank_release.hub.push import push
from diagrambank_release.reports.verify import verify
from fake_hub import serving
from hub_steps import REPO, run, take_down
from made_up_rows import rows_of

A, B, C = "gated-memory", "haze-removal", "repair-agents"


@pytest.fixture(autouse=True)
def listed(desk):
    for pdf in Path("pdfs").glob("*.pdf"):
        if pdf.stem not in (A, B, C):
            pdf.unlink()
    write("pdfs/papers.csv", "file,paper_id,license", *(f"{name}.pdf,{name},CC BY 4.0" for name in (A, B, C)))


def write(path, *lines):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("\n".join(lines))
    return Path(path)


def withdrawal(name):
    return write("withdraw.csv", "file,license", f"{name}.pdf,all rights reserved")


def with_images(folder="diagrambank"):
    assert verify(folder) == []
    rows = rows_of(Release.open(Path(folder)), "paper_id", "link_only").values()
    return {row["paper_id"] for row in rows if not row["link_only"]}


def decide_in_private():
    drop = write("drop.csv", "figure_id,verdict", f"{C}_fig1,drop")
    build(Options(["pdfs"], private=True, metadata=withdrawal(B), overrule=drop))
    build(Options(["pdfs"], metadata=write("title.csv", "file,title", f"{C}.pdf,Corrected")))
    assert run("takedown", A, "--reason", "asked").exit_code == 0


@pytest.mark.parametrize("way", ["share", "build", "build with another work store", "build in its place"])
def test_decisions_follow_from_a_private_release_to_a_public_one(way):
    decide_in_private()
    assert "diagrambank share diagrambank --out public" in run("push", REPO).output
    if way == "build in its place":
        shutil.rmtree("diagrambank")
    if way == "build with another work store":
        Path(".diagrambank/decisions.json").unlink()
    result = run(*(["share"] if way == "share" else ["build", "pdfs"]), "--out", "public")

    release = Release.open(Path("public"))
    assert with_images("public") == {C} and f"{C} (Corrected) gains" in result.output
    assert release.manifest.overrules == {f"{C}_fig1": "dropped"} and release.manifest.kind == "public"


def test_sharing_again_keeps_what_the_public_release_withholds():
    build(Options(["pdfs"], private=True))
    run("share", "--out", "public")
    build(Options(["pdfs"], out=Path("public"), metadata=withdrawal(B)))
    take_down(Path("public"), A)
    assert run("share", "--out", "public").exit_code == 0 and with_images("public") == {C}
    assert "is a private release" in run("share", "--out", "diagrambank").output
    assert "is not a private release" in run("share", "public", "--out", "more").output


def test_sharing_names_what_stays_withheld_with_the_command_that_publishes_it():
    build(Options(["pdfs"], private=True, metadata=withdrawal(B)))
    assert "stay withheld" not in run("share", "--out", "public").output
    build(Options(metadata=write("fixes.csv", "paper_id,license", f"{B},CC BY 2.0")))
    said = run("share", "--out", "public").output
    assert with_images("public") == {A, C} and "which is CC-BY-2.0 in diagrambank" in said
    assert f"  {B} (" in said and "diagrambank build --metadata fixes.csv --out public\n" in said

    run("build", "--metadata", "fixes.csv", "--out", "public")
    said = run("share", "--out", "public").output
    assert with_images("public") == {A, B, C} and "stay withheld" not in said
    assert "images: 5." in said and "9 (5 kept, 4 dropped)" in said


def test_what_is_withheld_later_in_the_private_release_is_neither_pushed_nor_exported(desk):
    build(Options(["pdfs"], out=Path("public")))
    decide_in_private()
    run("export", "jsonl", "--release", "public", "--out", "rows")
    rows = [*map(json.loads, Path("rows/train.jsonl").read_text().splitlines())]
    assert {row["paper_id"] for row in rows if row["image"] or row["figure_text"]} == {C}
    with serving(desk):
        assert f"another release: {A}, {B}." in run("push", REPO, "--release", "public").output
    assert with_images("public") == {C}


def test_another_banks_takedown_is_not_published_where_it_touches_nothing():
    build(Options([f"pdfs/{A}.pdf"], private=True))
    take_down(Path("diagrambank"), A)
    assert build(Options([f"pdfs/{B}.pdf"], out=Path("other"))).release.manifest.takedowns == []


def test_a_later_correction_leaves_the_earlier_ones_alone():
    build(Options(["pdfs"], metadata=withdrawal(A)))
    summary = build(Options(["pdfs"], metadata=write("b.csv", "file,title", f"{A}.pdf,New")))
    assert with_images() == {B, C} and summary.release.papers[A]["title"] == "New"
    assert summary.outranked == {f"pdfs/{A}.pdf": ["license"]}


def test_an_older_listing_gives_no_licence_back_and_an_older_correction_is_not_pushed(desk):
    older = shutil.copytree("pdfs", "older")
    write("pdfs/papers.csv", "file,paper_id,license", f"{A}.pdf,{A},CC BY-NC 4.0")
    with serving(desk):
        build(Options([f"pdfs/{A}.pdf"], out=Path("ada")))
        push(Path("ada"), REPO)
        shutil.rmtree("ada")
        Path(".diagrambank/decisions.json").unlink()
        pull(REPO, Path("diagrambank"))
        assert [gain.paper_id for gain in build(Options([older])).gains] == [B, C]
        assert f"{B} (" in run("push", REPO).output and with_images() == {B, C}

        said = "gains 2: its licence was CC-BY-NC-4.0, and is now CC-BY-4.0"
        assert said in run("build", older, "--metadata", "older/papers.csv").output
        assert f"add --reopen={A} if you mean that" in run("push", REPO).output
        assert said in run("push", REPO, "--reopen", A).output


def test_a_pull_keeps_a_withdrawn_licence(desk):
    with serving(desk):
        build(Options([f"pdfs/{A}.pdf"]))
        push(Path("diagrambank"), REPO)
        pull(REPO, Path("bo"))
        build(Options([f"pdfs/{B}.pdf"], out=Path("bo")))
        push(Path("bo"), REPO)
        build(Options([f"pdfs/{A}.pdf"], metadata=withdrawal(A)))
        assert pull(REPO, Path("diagrambank"), force=True).unpushed and with_images() == {B}
        push(Path("diagrambank"), REPO)
        pull(REPO, Path("diagrambank"), revision="v1")
        assert with_images() == set()


def test_a_different_paper_with_the_same_id_replaces_nothing_and_takes_no_licence():
    for folder, name in (("one", A), ("two", "late-clients")):
        write(f"{folder}/papers.csv", "file,paper_id", "paper.pdf,1")
        shutil.copy(Path(build.__code__.co_filename).parent / f"sample/{name}.pdf", f"{folder}/paper.pdf")
    first = build(Options(["one"], license="MIT")).release.papers["1"]
    summary = build(Options(["two"]))

    assert summary.release.papers["1"] == first and with_images() == {"1"}
    assert summary.release.papers[summary.renamed["two/paper.pdf"]]["license"] is None


def test_a_revision_replaces_its_paper_and_stays_withdrawn():
    build(Options(["pdfs"], metadata=withdrawal(A)))
    pymupdf.open(f"pdfs/{A}.pdf").save("revised.pdf", garbage=4, deflate=True)
    shutil.move("revised.pdf", f"pdfs/{A}.pdf")
    assert build(Options(["pdfs"])).papers["redone"] == 1 and with_images() == {B, C}


def test_papers_behind_a_link_are_found_and_never_pruned_unseen():
    Path("elsewhere").mkdir()
    Path("pdfs/papers.csv").unlink()
    shutil.move(f"pdfs/{A}.pdf", "elsewhere")
    Path("pdfs/linked").symlink_to("../elsewhere")
    Path("elsewhere/loop").symlink_to("../pdfs")
    assert build(Options(["pdfs"], prune=True)).papers == {"added": 3}
    shutil.move("elsewhere", "unmounted")
    assert "pdfs/linked is unreadable" in run("build", "pdfs", "--prune").output


def test_an_original_that_a_takedown_caught_is_restored():
    with pymupdf.open(f"pdfs/{A}.pdf") as pdf:
        pdf.save("pdfs/copier.pdf", garbage=4, deflate=True)
    copier = write("c.csv", "file,paper_id,title,authors", "copier.pdf,copier,Copied,Cy Ng")
    build(Options(["pdfs"], metadata=copier))
    assert "diagrambank restore" in run("takedown", "copier", "--reason", "copied").output
    assert with_images() == {B, C}

    assert "was itself taken down" in run("restore", "copier_fig1").output
    assert "nothing to restore" in run("restore", f"{B}_fig1").output
    assert f"{A} (" in run("restore", f"{A}_fig1").output
    for release in (build(Options(["pdfs"])).release, build(Options(["pdfs"], out=Path("other"))).release):
        rows = diagrambank.load(source=release.folder, require_image=True)["train"]
        assert [row["figure_id"] for row in rows if row["paper_id"] not in (B, C) and row["figure_text"]] == [
            f"{A}_fig1"
        ]


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_revision_with_no_stated_id_stays_withdrawn(elsewhere):
    write("pdfs/papers.csv", "file,license", f"{A}.pdf,MIT")
    build(Options([f"pdfs/{A}.pdf"], metadata=withdrawal(A)))
    pymupdf.open(f"pdfs/{A}.pdf").save("revised.pdf", garbage=4, deflate=True)
    shutil.move("revised.pdf", f"pdfs/{A}.pdf")
    out = Path("other" if elsewhere else "diagrambank")
    assert len(build(Options([f"pdfs/{A}.pdf"], out=out, prune=True)).release.papers) == 1
    assert with_images(out) == set()

    build(Options([f"pdfs/{A}.pdf"], out=out, metadata=Path("pdfs/papers.csv")))
    assert len(with_images(build(Options([f"pdfs/{A}.pdf"], out=out)).release.folder)) == 1


def test_a_withdrawal_is_never_outranked_in_silence():
    given = write("given.csv", "file,license", f"{A}.pdf,MIT")
    build(Options(["pdfs"], metadata=given))
    write("pdfs/papers.bib", f"@misc{{{A}, copyright={{© 2023 IEEE}}}}")
    assert "remove one of the two" in run("build", "pdfs", "--metadata", given).output
    assert with_images(build(Options(["pdfs"])).release.folder) == {B, C}


def test_a_takedown_spares_another_banks_paper_of_the_same_id_and_author():
    for folder, name in (("one", A), ("two", B)):
        ids = write("ids.csv", "file,paper_id,authors", f"{name}.pdf,1,Ann Lee")
        build(Options([f"pdfs/{name}.pdf"], out=Path(folder), metadata=ids))
    take_down(Path("one"), "1")
    assert with_images(build(Options([f"pdfs/{B}.pdf"], out=Path("two"))).release.folder) == {"1"}


def test_a_trimmed_copy_is_withheld_with_its_original_and_only_one_is_in_the_splits():
    original = rows_of(build(Options(["pdfs"], metadata=withdrawal(A))).release, "page", "bbox")[f"{A}_fig1"]
    x0, y0, x1, y1 = original["bbox"]
    with pymupdf.open() as copier, pymupdf.open(f"pdfs/{A}.pdf") as source:
        page, clip = copier.new_page(), pymupdf.Rect(x0 + (x1 - x0) * 0.07, y0, x1, y1)
        page.insert_textbox(
            (72, 72, 540, 250), "We go on to show what others have found before us. " * 20, fontsize=10
        )
        picture = source[original["page"] - 1].get_pixmap(clip=clip, dpi=200)
        page.insert_image((72, 260, 472, 260 + 400 * clip.height / clip.width), pixmap=picture)
        page.insert_text((72, 280 + 400 * clip.height / clip.width), "Figure 1: Our model.", fontsize=10)
        copier.save("copier.pdf")
    stated = write("c.csv", "file,paper_id,authors,year,license", "copier.pdf,copier,Cy Ng,2026,MIT")
    rows = rows_of(build(Options(["copier.pdf"], metadata=stated)).release, "restriction", "repeat")
    assert rows["copier_fig1"]["restriction"] == "repeats_restricted"
    assert {rows[name]["repeat"] for name in ("copier_fig1", f"{A}_fig1")} == {None, "figure"}
