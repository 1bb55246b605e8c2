"""Publish a release. Until one commit switches to it, the Hub serves the old release whole."""

import shlex
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from huggingface_hub import HfApi

from diagrambank import FORMAT
from diagrambank_card.card import render_card
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import replacing
from diagrambank_release.format.origin import reaching
from diagrambank_release.format.release import Release
from diagrambank_release.hub.commits import Overtaken, change, hashed_files
from diagrambank_release.hub.remote import CARD, MANIFEST, Remote, takedowns_beyond
from diagrambank_release.hub.tags import tag_version, version
from diagrambank_release.licensing.decisions import WORK, Decisions
from diagrambank_release.licensing.takedowns import removed_papers
from diagrambank_release.metadata.provenance import is_withdrawn, key_of_paper, keys_of_work
from diagrambank_release.reports.diff import lost_configs
from diagrambank_release.reports.gains import Gain, Published, gains
from diagrambank_release.reports.verify import verify
from diagrambank_release.write.assemble import amend
from diagrambank_release.write.transaction import transaction


@dataclass
class Push:
    """What a push did, or would do."""

    repo: str
    tag: str = "v1"
    parent: str | None = None
    commit: str | None = None
    """Null on a dry run."""
    uploads: dict[str, int] = field(default_factory=dict)
    """Bytes by path."""
    deletions: list[str] = field(default_factory=list)
    unchanged: int = 0
    new_takedowns: int = 0
    gains: list[Gain] = field(default_factory=list)
    withholds: list[str] = field(default_factory=list)
    """What other releases withhold, a later one on the Hub included, and this one now withholds too."""
    lost_configs: list[str] = field(default_factory=list)
    """Those that the Hub's release has, and this one lacks."""
    creates: Literal["public", "private"] | None = None
    """What the dataset is made as, if there was none."""


def push(
    folder: Path,
    repo: str,
    *,
    dry_run: bool = False,
    prune: bool = False,
    reopen: Collection[str] = (),
    work: Path = WORK,
) -> Push:
    """`reopen` names the papers whose withdrawn licences are given back on purpose."""
    release, withholds = Release.open(folder), []
    _require_publishable(release)
    unmet, is_older = Decisions.load(work, folder).unmet_by(release), release.manifest.format < FORMAT
    if (unmet or is_older) and release.origin and (head := Remote.if_any(repo)) and MANIFEST in head.files:
        with head.release() as published:  # a folder that is only behind must stay so
            if published.sha256 != release.sha256:
                _require_built_on(release, head, published)
    if unmet:
        settings, papers = unmet
        withholds = [*(t.target for t in settings.takedowns if t not in release.manifest.takedowns), *papers]
        release = release if dry_run else amend(release, papers, **dict(settings))
    if is_older and not dry_run:
        release = amend(release)  # it may publish what today's rules withhold
    # No build may change the files between their check and their upload.
    with nullcontext() if dry_run else transaction(folder, release):
        if faults := verify(folder):
            more = f" ({len(faults) - 1:,} more: run `diagrambank verify`)" if faults[1:] else ""
            raise UserError(f"{folder} failed verification, so nothing was pushed: {faults[0]}{more}")
        head = Remote.if_any(repo)
        plan = replace(_plan(release, repo, head, prune, reopen), withholds=withholds)
        if head is None:
            # A folder that came from elsewhere may be a private dataset's, and the name a slip.
            moved = release.origin and not release.origin.is_of(repo)
            plan.creates = "private" if moved else "public"
        if dry_run:
            return plan
        if head is None:
            with reaching(repo, "create"):
                HfApi().create_repo(
                    repo, repo_type="dataset", exist_ok=True, private=plan.creates == "private"
                )
            plan = replace(
                _plan(release, repo, head := Remote.at(repo), prune, reopen),
                creates=plan.creates,
                withholds=withholds,
            )
        landed = _commit(release, plan, head)
        landed.origin(release).save(folder)
        if (card := _card(release, repo)) != (folder / CARD).read_bytes():
            with replacing(folder / CARD) as out:
                out.write(card)
        plan.commit, plan.tag = landed.commit, tag_version(repo, landed.commit)
        return plan


def _require_publishable(release: Release) -> None:
    folder, manifest = release.folder, release.manifest
    if manifest.kind == "private":
        raise UserError(
            f"{folder} is a private release, whose images may not be published: "
            f"`diagrambank share {shlex.quote(str(folder))} --out public` makes its public release"
        )
    if manifest.kind == "sample":
        raise UserError(f"{folder} is the made-up sample: build a release from real papers first")
    if pending := manifest.counts.fates.get("pending"):
        raise UserError(
            f"{folder} has figures that still await their judges' votes ({pending:,}): "
            "run `diagrambank build` again"
        )


def _plan(release: Release, repo: str, head: Remote | None, prune: bool, reopen: Collection[str]) -> Push:
    listed = release.manifest.listed()
    plan = Push(repo, parent=head.commit if head else None)
    hashed = hashed_files(head) if head else set()
    there = {(file.path, file.sha256) for file in listed if head and file.path in hashed and head.has(file)}
    ours, is_new = set(hashed), True
    if head and MANIFEST in head.files:
        with head.release() as published:
            there |= head.origin(published).files.items()
            if is_new := published.sha256 != release.sha256:
                _require_built_on(release, head, published)
                _require_nothing_undone(release, published, repo, prune)
                _require_meant(release, published, repo, reopen)
                plan.gains = gains(Published.by(published, release), Published.by(release, published))
                plan.lost_configs = lost_configs(published.manifest.as_dict(), release.manifest.as_dict())
            ours |= head.files.keys() & {file.path for file in published.manifest.listed()}
            plan.new_takedowns = len(takedowns_beyond(release, published))
    elif head and (others := sorted(p for p in head.files.keys() - hashed - {CARD} if p[0] != ".")):
        raise UserError(f"{repo} holds something other than a release, such as {others[0]}: name another")
    elif hashed:  # of a first push that was cut short
        plan.new_takedowns = len(release.manifest.takedowns)
    if not (head and MANIFEST in head.files):
        plan.gains = gains(Published.by(None), Published.by(release))
    plan.deletions = sorted(ours - {file.path for file in listed})
    plan.uploads = {file.path: file.bytes for file in listed if (file.path, file.sha256) not in there}
    plan.unchanged = len(listed) - len(plan.uploads)
    if is_new:
        plan.uploads |= {
            MANIFEST: (release.folder / MANIFEST).stat().st_size,
            CARD: len(_card(release, repo)),
        }
    if head:
        plan.tag = version(repo, None if plan.uploads or plan.deletions else head.commit)
    return plan


def _require_built_on(release: Release, head: Remote, published: Release) -> None:
    origin, repo = release.origin, head.repo
    if not origin or not origin.is_of(repo):
        raise UserError(
            f"{repo} holds a release that {release.folder} was not built on: {_catch_up(release, repo)}"
        )
    # A push that was cut short has moved the head, but not the release.
    resumes = hashed_files(head) - {file.path for file in published.manifest.listed()}
    if origin.commit != head.commit and not (resumes and origin.manifest_sha256 == published.sha256):
        raise _overtaken(
            release, repo, both_changed=origin.manifest_sha256 not in (release.sha256, published.sha256)
        )


def _require_nothing_undone(release: Release, published: Release, repo: str, prune: bool) -> None:
    if takedowns_beyond(published, release):
        raise UserError(f"{repo} records a takedown that {release.folder} lacks: {_catch_up(release, repo)}")
    taken_down = removed_papers(published.papers, release.manifest.takedowns)
    lost = sorted(published.papers.keys() - release.papers.keys() - taken_down)
    if lost and not prune:
        raise UserError(
            f"this would remove papers from {repo} that no takedown names ({len(lost):,}, such as "
            f"{lost[0]}): add --prune if you mean that"
        )


def _require_meant(release: Release, published: Release, repo: str, reopen: Collection[str]) -> None:
    """An old file, handed in as a correction, looks just like a licence that was given back."""
    settings = published.manifest
    withdrawn = {
        *settings.withdrawn,
        *(i for i, p in published.papers.items() if is_withdrawn(p, settings.licenses)),
    }
    reopened = [
        paper_id
        for paper_id, paper in release.papers.items()
        if withdrawn
        and not withdrawn.isdisjoint([paper_id, key_of_paper(paper), *keys_of_work(paper)])
        and settings.licenses.permits(paper["license"])
        and paper_id not in reopen
    ]
    if reopened:
        flags = shlex.join(f"--reopen={paper_id}" for paper_id in reopened)
        raise UserError(
            f"{repo} has withdrawn the licence of {', '.join(reopened)}, and this would publish the images "
            f"again: correct the licence with `build --metadata`, or add {flags} if you mean that"
        )


def _catch_up(release: Release, repo: str) -> str:
    return f"run `{_pull(release, repo)} --force`, which drops its unpushed papers, build again, and push"


def _pull(release: Release, repo: str) -> str:
    elsewhere = release.folder.resolve() != Path("diagrambank").resolve()
    return shlex.join(["diagrambank", "pull", repo, *(["--out", str(release.folder)] * elsewhere)])


def _overtaken(release: Release, repo: str, *, both_changed: bool = True) -> UserError:
    mend = _catch_up(release, repo) if both_changed else f"run `{_pull(release, repo)}`, and push"
    return UserError(f"{repo} has changed since this folder was last pulled or pushed: {mend}")


def _card(release: Release, repo: str) -> bytes:
    """On the Hub, it loads the dataset by its id."""
    return render_card(release.manifest.as_dict(), release.sha256, repo).encode()


def _commit(release: Release, plan: Push, head: Remote) -> Remote:
    listed, counts = {file.path: file for file in release.manifest.listed()}, release.manifest.counts
    uploads: dict[str, Path | bytes] = {
        name: release.download(listed[name]) if name in listed else release.folder / name
        for name in plan.uploads
    }
    uploads |= {CARD: _card(release, plan.repo)} if CARD in uploads else {}
    note = f"{counts.papers:,} papers, {counts.fates.get('kept', 0):,} diagrams."
    try:
        return change(head, uploads, plan.deletions, f"Release {release.sha256[:12]}", note)
    except Overtaken:
        raise _overtaken(release, plan.repo) from None
