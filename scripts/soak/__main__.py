"""`python -m scripts.soak`."""

import sys
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click
from more_itertools import always_iterable

TRIALS = {
    "kills": 50,
    "interrupts": 16,
    "full_disk": 12,
    "workers": 3,
    "damage": 54,
    "read_only": 13,
    "limits": 4,
    "mutants": 1,
    "services": 36,
}


@click.command(context_settings={"show_default": True})
@click.argument("scenarios", nargs=-1, type=click.Choice(list(TRIALS)))
@click.option("--seed", default=0)
@click.option("--trials", type=int, help=f"Of each scenario.  [default: {TRIALS}]")
@click.option("--mutants", default=1000, help="Mutated PDFs in a trial.")
@click.option(
    "--mutate", type=click.Path(exists=True, path_type=Path), help="PDFs to mutate, for the sample's."
)
@click.option("--papers", default=8, type=click.IntRange(2), help="Papers in a harmed build.")
@click.option("--workers", default=1)
@click.option("--real-encoder", is_flag=True, help="Score with the default model, which must be downloaded.")
def soak(
    scenarios: list[str], seed: int, trials: int | None, mutate: Path | None, real_encoder: bool, **sizes: int
) -> None:
    """Run the SCENARIOS, or all, and fail if a promise is broken."""
    from importlib import import_module  # workers load this file again, and need none of these

    from diagrambank_builder.sources.folder.source import SAMPLE

    from .commands import Broken
    from .rig import rigged

    broken, originals = 0, sorted((mutate or SAMPLE).resolve().rglob("*.pdf"))
    with (
        TemporaryDirectory(prefix="soak-") as root,
        rigged(Path(root), timed=True, originals=originals, tiny=not real_encoder, **sizes) as rig,
    ):
        for name in scenarios or TRIALS:
            scenario, outcomes = import_module(f".{name}", __package__), Counter[str]()
            for number, case in enumerate(islice(cycle(scenario.CASES), trials or TRIALS[name])):
                try:
                    outcomes.update(always_iterable(scenario.trial(rig, case, Random(f"{seed}/{number}"))))
                except Broken as promise:
                    broken += 1
                    click.echo(f"BROKEN: {name}, trial {number}, {case}: {promise}")
            click.echo(name)
            for outcome, count in sorted(outcomes.items()):
                click.echo(f"{count:7,}  {outcome}")
        for what, seconds in rig.slowest.items():
            click.echo(f"At most {seconds:.2f} s {what}.")
    click.echo(f"Broken promises: {broken}.")
    sys.exit(bool(broken))


if __name__ == "__main__":
    soak()
