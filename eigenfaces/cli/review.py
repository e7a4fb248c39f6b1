import signal
import sys
from contextlib import ExitStack
from pathlib import Path

import click

from eigenfaces.cli import options, output
from eigenfaces.core.results import Notes


@click.command("review")
@click.argument("photos", metavar="PHOTO_OR_FOLDER...", nargs=-1, required=True, type=options.PATH)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="PORT",
    help="The port to listen on, on this machine only.  [default: any free one]",
)
@options.min_face
@options.embedding
@options.model
def command(
    photos: tuple[str, ...],
    no_browser: bool,
    port: int,
    min_face: int | None,
    embedding: str | None,
    model_path: Path,
) -> None:
    """Name and correct faces in the browser.

    It needs no model: the names that you give make one. Stop it with Ctrl-C.

    \b
      eigenfaces review ./pile
    """
    from eigenfaces.reviewing.session import review

    def ready(address: str, notes: Notes) -> None:
        stack.close()
        output.notes(notes)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it ends as Ctrl-C does
        output.notice("The review runs at this address, until you press Ctrl-C:")
        output.line(address)
        sys.stdout.flush()

    with ExitStack() as stack:
        progress = stack.enter_context(output.progress("Finding faces"))
        review(
            photos,
            model=model_path,
            embedding=embedding,
            min_face=min_face,
            port=port,
            browser=not no_browser,
            progress=progress,
            ready=ready,
        )
    if model_path.exists():
        output.notice(f"Every name is in {model_path}")
