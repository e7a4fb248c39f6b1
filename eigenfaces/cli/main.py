"""The command group, and the turning of errors into messages and exit codes."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from eigenfaces import __version__
from eigenfaces.core.errors import EigenfacesError, OptionError

COMMANDS = (
    "train",
    "show-components",
    "identify",
    "info",
    "verify",
    "review",
    "enroll",
    "rename",
    "forget",
    "cluster",
    "evaluate",
    "reconstruct",
    "signatures",
    "explain",
)


class Commands(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(
            f"eigenfaces.cli.{cmd_name.replace('-', '_')}"
        ).command
        return command

    def make_context(self, *arguments: Any, **keywords: Any) -> click.Context:
        with _explained():  # --help and --version print here
            return super().make_context(*arguments, **keywords)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        with _explained():
            return super().invoke(ctx)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OptionError as error:
        raise click.UsageError(f"{error}.") from error
    except EigenfacesError as error:
        raise click.ClickException(str(error)) from error
    except BrokenPipeError:
        raise  # click ends quietly
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise click.ClickException(f"{where}{error.strerror or error}.") from error
    except MemoryError:
        raise click.ClickException("Out of memory. Use fewer photos or a smaller --size.") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Recognize faces by principal components.

    \b
      eigenfaces train ./faces        # a folder of photos for each person
      eigenfaces show-components
      eigenfaces identify photo.png
    """
