"""Fetch a release into a folder, so that a kill at any moment leaves the folder whole, old or new.

The release gathers in `.staged/incoming/`, where a rerun finds what was fetched already. It is given the
folder's own takedowns and is verified there, and only then does its card replace the folder's.
"""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from diagrambank import FORMAT, STAGED, Row, hub_address, layout
from diagrambank_card.card import config_list
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import locked, sha256_of
from diagrambank_common.progress import Progress, silent
from diagrambank_release.duplicates.versions import is_same_work
from diagrambank_release.format.manifest import File, Manifest, Shard
from diagrambank_release.format.origin import Origin
from diagrambank_release.format.release import Release
from diagrambank_release.hub.remote import CARD, MANIFEST, Remote, takedowns_beyond
from diagrambank_release.hub.since import figures_withheld_since, withheld_since
from diagrambank_release.licensing.decisions import Decisions, changed_fields, remember
from diagrambank_release.licensing.takedowns import merged_originals, removed_papers
from diagrambank_release.metadata.provenance import (
    corrected,
    is_withdrawn,
    lasting_fields,
    withdrawn_licenses,
)
from diagrambank_release.reports.verify import verify
from diagrambank_release.write.assemble import amend, write_release
from diagrambank_release.write.inputs import ReleaseInputs
from diagrambank_release.write.transaction import finish, strays, transaction

_AT_ONCE = 8


@dataclass(frozen=True)
class Pull:
    repo: str
    commit: str
    release: str
    """The hash of the release that the folder now holds."""
    unpushed: bool
    """Whether that is not the Hub's, because it keeps work of the folder's own."""
    fetched: int
    bytes: int
    absent: int
    """Files that were left on the Hub."""
    papers_removed: list[str]
    """Papers that the folder held and no longer does, though no takedown names them."""
    withheld_since: int
    """Figures of an old revision that the Hub has withheld since. The folder still holds them."""


def pull(
    repo: str,
    folder: Path,
    *,
    configs: Sequence[str] = (),
    metadata_only: bool = False,
    revision: str | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> Pull:
    repo, pinned = hub_address(repo) or (repo, None)
    if pinned and revision:
        raise UserError("give the revision either after the @ or with --revision")
    if configs and metadata_only:
        raise UserError("choose either --config or --metadata-only")
    local, remote = Release.at(folder), Remote.at(repo, pinned or revision)
    with remote.release() as published:
        origin = remote.origin(published)
        if pinned or revision:
            origin = origin.model_copy(update={"since": withheld_since(remote, published)})
        wanted = _wanted(published.manifest, configs, metadata_only)
        if local and not force and _keeps_its_work(local, published):
            with transaction(folder, local):
                origin.save(folder)
                on_the_hub = [*filter(origin.has, _wanted(local.manifest, configs, metadata_only))]
                return _outcome(origin, folder, _fetch(origin, on_the_hub, folder, progress))
        if lacking := [file.path for file in wanted if not origin.has(file)]:
            raise UserError(f"{repo}/{lacking[0]} is missing or damaged: tell the dataset's maintainers")
        if (folder / STAGED / MANIFEST).exists():  # a killed command may have committed it
            finish(folder)
        with locked(folder):
            if Release.at(folder) != local:
                raise UserError(f"another command changed {folder} meanwhile: run this one again")
            held = _papers_of(local)
            incoming = _begin(published, folder / STAGED / "incoming")
            with remote.named(incoming.folder):
                metadata = _wanted(incoming.manifest, (), metadata_only=True)
                _copy_held(metadata, folder, incoming.folder)
                fetched = _fetch(origin, metadata, incoming.folder, progress)
                incoming = _with_own_decisions(incoming, local, held, is_latest=not (pinned or revision))
                # A takedown may have emptied a config, and names new shards for the others.
                still = [name for name in configs if name in layout(incoming.manifest.as_dict())]
                wanted = _wanted(incoming.manifest, still, metadata_only or bool(configs and not still))
                fetched += _fetch(origin, _lacking(wanted, folder), incoming.folder, progress)
                if incoming.manifest.format < FORMAT and verify(incoming.folder):
                    incoming = amend(incoming)  # it may publish what today's rules withhold
                if faults := verify(incoming.folder):
                    raise UserError(f"{repo} failed verification, so nothing was changed: {faults[0]}")
            removed = held.keys() - incoming.papers.keys() - removed_papers(held, incoming.manifest.takedowns)
            _land(incoming, origin, folder)
    finish(folder)
    remember(folder)
    return _outcome(origin, folder, fetched, removed)


def _papers_of(local: Release | None) -> dict[str, Row]:
    """None of the sample's, and none from a damaged table, which a pull is there to mend."""
    if (
        not local
        or local.manifest.kind == "sample"
        or _lacking([local.manifest.files["papers"]], local.folder)
    ):
        return {}
    return local.papers


def _keeps_its_work(local: Release, published: Release) -> bool:
    """Whether the folder is ahead of the Hub. If each has gone its own way, the user must choose."""
    base = local.origin.manifest_sha256 if local.origin else None
    if local.manifest.kind == "sample" or local.sha256 in (base, published.sha256):
        return False
    if base == published.sha256:
        return True
    work = "a private release" if local.manifest.kind == "private" else "work that was not pushed"
    raise UserError(
        f"{local.folder} holds {work}: name another --out, or add --force to replace it. "
        "Its takedowns, overrules and corrections are then kept, and a build adds its papers back"
    )


def _wanted(manifest: Manifest, configs: Sequence[str], metadata_only: bool) -> list[File]:
    if not configs and not metadata_only:
        return manifest.listed()
    known = layout(manifest.as_dict())
    if unknown := [name for name in configs if name not in known]:
        raise UserError(f"this release has no config {unknown[0]!r}; it has {', '.join(known)}")
    # Whichever config it loads, `datasets` looks for the files of the card's first one.
    first = [config_list(manifest.as_dict())[0]["config_name"]] if configs else []
    names = ["candidates", *configs, *first]
    paths = {shard["path"] for name in names for shards in known.get(name, {}).values() for shard in shards}
    return [*manifest.files.values(), *(shard for shard in manifest.shards if shard.path in paths)]


def _with_own_decisions(
    incoming: Release, local: Release | None, held: Mapping[str, Row], is_latest: bool
) -> Release:
    """The Hub's release with the folder's takedowns, and the overrules and corrections that it changed."""
    if not local or local.manifest.kind == "sample":
        return incoming
    ours, theirs = local.manifest, incoming.manifest
    base = local.origin.overrules if local.origin else {}
    now = dict.fromkeys(base) | ours.overrules  # None where it was undone
    changed = {figure_id: fate for figure_id, fate in now.items() if fate != base.get(figure_id)}
    corrections = _own_corrections(incoming, local, held, is_latest)
    papers = {
        i: corrected(incoming.papers[i], fields) for i, fields in corrections.items() if i in incoming.papers
    }
    left = withdrawn_licenses((held[i] for i in held.keys() - incoming.papers.keys()), ours.licenses)
    settings = theirs.revised(
        withdrawn=theirs.withdrawn | ours.withdrawn | left,
        originals=merged_originals(theirs.originals, ours.originals),
        takedowns=[*theirs.takedowns, *takedowns_beyond(local, incoming)],
        overrules={key: fate for key, fate in (theirs.overrules | changed).items() if fate},
    )
    own = {key: license for key, license in settings.withdrawn.items() if key not in theirs.withdrawn}
    papers |= Decisions().withdrawals(incoming.papers | papers, theirs.revised(withdrawn=own))
    if settings == theirs.revised() and all(paper == incoming.papers[i] for i, paper in papers.items()):
        return incoming
    # The Hub may lack the images that these let out.
    inputs = ReleaseInputs(settings, incoming.papers | papers, donor=local if held else None)
    return write_release(incoming.folder, incoming, inputs, incoming.folder / ".scratch")


def _own_corrections(
    incoming: Release, local: Release, held: Mapping[str, Row], is_latest: bool
) -> dict[str, Row]:
    """By paper id. A withdrawn licence gives way only where the Hub has given it back since."""
    origin, policy = local.origin, local.manifest.licenses
    is_successor = is_latest and origin and incoming.origin and origin.is_of(incoming.origin.repo)
    own = {}
    for paper_id in held.keys() & incoming.papers.keys():
        ours, theirs = held[paper_id], incoming.papers[paper_id]
        base = origin.corrections.get(paper_id, {}) if origin else {}
        base = lasting_fields(ours, policy) if origin and origin.manifest_sha256 == local.sha256 else base
        fields = changed_fields(base, lasting_fields(ours, policy))
        if is_withdrawn(ours, policy) and not is_successor and not is_withdrawn(theirs, policy):
            fields["license"] = ours["license"]
        elif is_withdrawn(theirs, policy) and changed_fields(base, {"license": theirs["license"]}):
            fields.pop("license", None)
        if fields and is_same_work(ours, theirs):
            own[paper_id] = fields
    return own


def _begin(published: Release, folder: Path) -> Release:
    """The published card and manifest, beside the sound files that a killed pull left."""
    shutil.rmtree(folder / STAGED, ignore_errors=True)
    shutil.copytree(published.folder, folder, dirs_exist_ok=True)
    incoming = Release.open(folder)
    listed = incoming.manifest.listed()
    for path in (*strays(folder, incoming), *(folder / file.path for file in _lacking(listed, folder))):
        path.unlink(missing_ok=True)
    return incoming


def _copy_held(files: list[File], source: Path, target: Path) -> None:
    for file in set(files) - set(_lacking(files, source)):
        (target / file.path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / file.path, target / file.path)


def _lacking(files: list[File], folder: Path) -> list[File]:
    def is_whole(file: File) -> bool:
        return (folder / file.path).is_file() and sha256_of(folder / file.path) == file.sha256

    with ThreadPoolExecutor() as pool:
        return [file for file, whole in zip(files, pool.map(is_whole, files), strict=True) if not whole]


def _fetch(origin: Origin, files: list[File], folder: Path, progress: Progress) -> list[File]:
    files = _lacking(files, folder)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for done, _ in enumerate(pool.map(lambda file: origin.fetch(file, folder), files), 1):
            progress("Fetching files", done, len(files))
    return files


def _land(incoming: Release, origin: Origin, folder: Path) -> None:
    """As a draft commits: shards go into place, the other files are staged, and the card comes last."""
    (incoming.folder / MANIFEST).replace(folder / STAGED / MANIFEST)
    for file in incoming.manifest.listed():
        if (incoming.folder / file.path).exists():
            place = (folder if isinstance(file, Shard) else folder / STAGED) / file.path
            place.parent.mkdir(parents=True, exist_ok=True)
            (incoming.folder / file.path).replace(place)
    origin.save(folder, once_card_names=incoming.sha256)
    (incoming.folder / CARD).replace(folder / CARD)


def _outcome(origin: Origin, folder: Path, fetched: list[File], removed: Iterable[str] = ()) -> Pull:
    release = Release.open(folder)
    return Pull(
        repo=origin.repo,
        commit=origin.commit,
        release=release.sha256,
        unpushed=bool(release.origin and release.origin.manifest_sha256 != release.sha256),
        fetched=len(fetched),
        bytes=sum(file.bytes for file in fetched),
        absent=sum(not release.holds(file) for file in release.manifest.listed()),
        papers_removed=sorted(removed),
        withheld_since=figures_withheld_since(release),
    )
