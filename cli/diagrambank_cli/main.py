"""The `diagrambank` command. Commands import their work when they run, so `--help` is instant."""

import atexit
import errno
import gc
import io
import os
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from diagrambank_cli import commands
from diagrambank_cli.interrupt import interruptible
from diagrambank_common.errors import NO_ROOM, UserError
from diagrambank_common.progress import printable

# Each module of `commands` holds the command of its name, with `_` after a Python keyword.
_MODULES = {module.name.rstrip("_"): module.name for module in pkgutil.iter_modules(commands.__path__)}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _MODULES.get(cmd_name)
        return getattr(import_module(f"{commands.__name__}.{module}"), module) if module else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with interruptible():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except Exception as error:
            if not (line := _explained(error)):
                raise
            raise click.ClickException(printable(" ".join(line.split()))) from error


def _explained(error: Exception) -> str | None:
    """The line for an error that the user can mend."""
    match error:
        case OSError(errno=code, filename=path, strerror=cause) if code in NO_ROOM:
            return f"there is no room for {path or 'a file'} ({cause}): free some space, and run this again"
        case OSError(errno=errno.EROFS, filename=path) if path:
            return f"{path} is on a read-only disk: name another path"
        case PermissionError(filename=path) if path:
            return f"{path} may not be read or written: change its permissions, or name another path"
        case UserError() | OSError():
            return str(error)
        case _ if any(os.strerror(code) in str(error) for code in NO_ROOM):  # DuckDB only quotes it
            return f"there is no room ({error}): free some space, and run this again"
    return None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="diagrambank")
def main() -> None:
    """Turn research papers into a dataset of schematic diagrams.

    \b
    Example:
      diagrambank build ./pdfs --private
    """
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would pipe it in a code page that has no β
    # Models' libraries and large releases make millions of lasting objects, and sweeping those is slow.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
