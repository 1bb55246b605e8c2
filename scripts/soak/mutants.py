"""Mutated PDFs, a batch to a trial."""

import shutil
from random import Random

from diagrambank import sha256

from .accounts import fates
from .mutations import mutated
from .rig import Rig

CASES = [("extract", "build")]


def trial(rig: Rig, case: tuple[str, ...], chance: Random) -> list[str]:
    shutil.rmtree(pdfs := rig.root / "mutants", ignore_errors=True)
    pdfs.mkdir()
    names: set[str] = set()
    while len(names) < rig.mutants:
        original = chance.choice(rig.originals)
        data = mutated(original, chance)
        names.add(name := f"{sha256(data)[:12]}.pdf")
        (pdfs / name).write_bytes(data)
    return [f"{command}: {fate}" for command in case for fate in fates(rig, command, pdfs).values()]
