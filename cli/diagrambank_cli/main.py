"""The `diagrambank` command. Commands import their work when they run, so `--help` is instant."""

from typing import Any

import click

from diagrambank_cli.commands.build import build
from diagrambank_cli.commands.extract import extract
from diagrambank_cli.commands.verify import verify
from diagrambank_release.errors import UserError


class OneLineErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (UserError, OSError) as error:
            raise click.ClickException(" ".join(str(error).split())) from error


@click.group(
    cls=OneLineErrors,
    commands=[build, extract, verify],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="diagrambank")
def main() -> None:
    """Turn research papers into a dataset of schematic diagrams.

    \b
    Example:
      diagrambank build ./pdfs --private
    """
