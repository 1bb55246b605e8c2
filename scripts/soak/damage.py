"""A file of the work store that is cut short, zeroed or has a bit flipped."""

import shutil
from itertools import product
from random import Random

from .commands import call, require
from .jobs import Build, require_same
from .rig import RELEASE, STORE, Rig, files_in

KINDS = {
    "crops": "cache/crops/*/*.zip",
    "scores": "cache/scores/*/*.zip",
    "vectors": "cache/vectors/*/*.zip",
    "skips": "cache/skips/*/*.zip",
    "votes": "votes.sqlite",
    "guesses": "guessed-*.csv",
}
CASES = list(product(KINDS, ("truncated", "zeroed", "bit-flipped")))


def damaged(data: bytes, harm: str, chance: Random) -> bytes:
    at = chance.choice([at for at, byte in enumerate(data) if byte])  # a database is mostly padding
    if harm == "truncated":
        return data[:at]
    if harm == "zeroed":
        return data[:at] + bytes(len(data[at : at + 4096])) + data[at + 4096 :]
    return data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]


def trial(rig: Rig, case: tuple[str, str], chance: Random) -> str:
    build, (kind, harm) = Build.of(rig), case
    desk = build.desk()
    shutil.copytree(build.after / STORE, desk / STORE, dirs_exist_ok=True)
    path = chance.choice(sorted((desk / STORE).glob(KINDS[kind])))
    path.write_bytes(spoilt := damaged(path.read_bytes(), harm, chance))

    outcome, ended = "mended or harmless", call(desk, build.arguments)
    if ended.code:
        outcome = "named"
        ended.failed_naming(path.name, "damaged")
        require_same(files_in(desk / RELEASE), build.old)
        if kind == "votes":
            require(path.read_bytes() == spoilt, "the paid votes were thrown away")
            shutil.copy(build.after / STORE / path.name, path)  # the user restores it, as the line says
        call(desk, build.arguments).succeeded()
    require_same(files_in(desk / RELEASE), build.new)
    require(kind == "votes" or not build.asked(), "judges were asked again")
    return f"{kind}: {outcome}{', with some votes asked for again' if build.asked() else ''}"
