"""An audit on disk: its sample, the sampled images and each labeller's labels."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from filelock import FileLock
from pydantic import Field, ValidationError

from diagrambank import sha256, slug
from diagrambank_common.errors import UserError, explain
from diagrambank_common.files.atomic import replacing, sha256_of
from diagrambank_release.format.manifest import Strict

FORMAT = 1
MAX_NAME = 100
DEFAULT_FOLDER = Path("diagrambank-audit")
Label = Literal["diagram", "plot", "photo", "other", "unsure"]


class Stored(Strict):
    format: int = FORMAT

    def save(self, path: Path) -> None:
        with replacing(path) as out:
            out.write(self.model_dump_json(indent=1).encode())


class Item(Strict):
    figure_id: str
    caption: str
    image: Annotated[str, Field(pattern=r"^images/\d+\.\w+$")]
    selected_by: list[str]
    """The views that hold it, and the thresholds that it passes."""


class Stratum(Strict):
    fate: str
    cascade_path: str
    rejected: bool
    figures: int
    selected: dict[str, int]
    """How many of its figures each view and threshold selects."""
    sampled: list[str]


class Sample(Stored):
    population: str
    seed: int
    incomplete: list[str]
    """The views that an imported release withholds. Without dropped figures, it has no recall."""
    strata: list[Stratum]
    items: list[Item]
    """In the random order in which they are labelled."""


class Labeller(Strict):
    name: str
    kind: Literal["person", "model"]

    @classmethod
    def named(cls, person: str | None, model: str | None) -> "Labeller":
        name = " ".join((person or model or "").split())
        if not name or (person and model):
            raise UserError("say who labels, for the card: give either --person NAME or --model NAME")
        if len(name) > MAX_NAME or not name.isprintable():
            raise UserError(f"a labeller's name is at most {MAX_NAME} printable characters")
        return cls(name=name, kind="person" if person else "model")


class Labels(Stored):
    labeller: Labeller
    labels: dict[str, Label]
    """By figure id, in the order given."""
    imported: list[str] = Field(default_factory=list)
    """The figures whose labels came from a table. The page's Undo leaves them alone."""


S = TypeVar("S", bound=Stored)


@dataclass(frozen=True)
class Audit:
    folder: Path

    @property
    def sample(self) -> Sample:
        return self._opened[1]

    @cached_property
    def _opened(self) -> tuple[str, Sample]:
        if not (path := self.folder / "sample.json").is_file():
            raise UserError(f"no audit in {self.folder}: draw one with `{self.command('sample')}`")
        return sha256_of(path), _read(path, Sample)

    def require_same_sample(self) -> None:
        """In a sample that was drawn again, the same numbers and image files stand for other figures."""
        opened, path = self._opened[0], self.folder / "sample.json"
        if not path.is_file() or sha256_of(path) != opened:
            raise UserError(
                f"the sample in {self.folder} was removed or drawn again: rerun `{self.command('label')}`"
            )

    def command(self, name: str) -> str:
        """The command line that runs this step on this audit."""
        elsewhere = self.folder.resolve() != DEFAULT_FOLDER.resolve()
        return shlex.join(["diagrambank", "audit", name, *(["--audit", str(self.folder)] * elsewhere)])

    def all_labels(self) -> list[Labels]:
        found = (_read(path, Labels) for path in sorted((self.folder / "labels").glob("[!.]*.json")))
        return [labels for labels in found if labels.labels]

    def labels_of(self, labeller: Labeller) -> Labels:
        path = self._path_of(labeller)
        stored = _read(path, Labels) if path.exists() else Labels(labeller=labeller, labels={})
        if stored.labeller.kind != labeller.kind:
            raise UserError(
                f"{labeller.name} has labelled as a {stored.labeller.kind}: "
                f"give --{stored.labeller.kind}, or another name"
            )
        return stored

    @contextmanager
    def editing(self, labeller: Labeller, *, importing: bool = False) -> Iterator[dict[str, Label]]:
        """One labeller's labels, saved whole when the block ends well."""
        self.require_same_sample()
        with FileLock(self.folder / ".lock"):
            stored = self.labels_of(labeller)
            before = dict(stored.labels)
            yield stored.labels
            changed = [i for i, label in stored.labels.items() if before.get(i) != label]
            imported = {*stored.imported, *changed} if importing else set(stored.imported) - set(changed)
            stored.imported[:] = sorted(imported)
            stored.save(self._path_of(labeller))

    def _path_of(self, labeller: Labeller) -> Path:
        name = labeller.name.casefold()
        return self.folder / "labels" / f"{slug(name)}-{sha256(name.encode())[:8]}.json"


def _read(path: Path, kind: type[S]) -> S:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise UserError(f"{path} has format {stored['format']}, newer than {FORMAT}: upgrade diagrambank")
        return kind.model_validate(stored)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        fault = explain(error) if isinstance(error, ValidationError) else "not an audit's JSON"
        raise UserError(f"{path} is damaged ({fault}): restore it from a copy") from None
