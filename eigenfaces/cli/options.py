"""Options that several commands share."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from eigenfaces.core.errors import EigenfacesError
from eigenfaces.core.geometry import Size
from eigenfaces.core.options import Classifier, Distance, Names, Scaling
from eigenfaces.core.recipe import Detect
from eigenfaces.features import EMBEDDING, METHODS

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(readable=False)  # unchecked, so that one bad photo does not stop a batch
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)


def choice(literal: object) -> click.Choice[str]:
    return click.Choice(get_args(literal), case_sensitive=False)


def model(command: Command) -> Command:
    return click.option(
        "--model",
        "model_path",
        type=click.Path(path_type=Path, readable=False),
        envvar="EIGENFACES_MODEL",
        default="model.eigenfaces",
        help="The model file.  [default: $EIGENFACES_MODEL, else model.eigenfaces]",
    )(command)


def embedding(command: Command) -> Command:
    return click.option(
        "--embedding", type=PATH, metavar="FILE.onnx", help="Describe faces with this face network."
    )(command)


def saved_model(command: Command) -> Command:
    """For a command that opens a model. `network_place` gives the second option's value."""

    def remember(context: click.Context, _option: click.Parameter, path: str | None) -> None:
        context.meta[__name__] = path

    return model(
        click.option(
            "--embedding",
            type=PATH,
            metavar="FILE.onnx",
            expose_value=False,
            callback=remember,
            help="Where the model's face network is now, if it has one.",
        )(command)
    )


def network_place() -> str | None:
    return click.get_current_context().meta.get(__name__)


def output_format(*more: str) -> Callable[[Command], Command]:
    choices = click.Choice(["text", "json", *more])
    return click.option("--format", "form", type=choices, default="text", help="How to print.")


def rate(default: str) -> Callable[[Command], Command]:
    return click.option(
        "--false-match-rate",
        type=float,
        metavar="R",
        help=f"The share of strangers that may get a name.  [default: {default}]",
    )


def detect(command: Command) -> Command:
    return click.option(
        "--detect",
        type=choice(Detect),
        help="Whether to search for faces. auto searches all but crops.",
    )(command)


def min_face(command: Command) -> Command:
    return click.option(
        "--min-face",
        type=int,
        metavar="PIXELS",
        help="The narrowest face to look for.  [default: 24 to 100, by the photo's size]",
    )(command)


def space(command: Command) -> Command:
    return click.option(
        "--space",
        metavar="NAME",
        default="pixel",
        help="pixel for the eigenfaces, or else texture or embedding.  [default: pixel]",
    )(command)


def sort_into(command: Command) -> Command:
    command = click.option("--link", is_flag=True, help="Sort with links in place of copies.")(
        command
    )
    return click.option(
        "--sort-into",
        type=FOLDER,
        metavar="FOLDER",
        help="Copy the photos into one folder for each person.",
    )(command)


def force(command: Command) -> Command:
    return click.option("--force", is_flag=True, help="Let an output replace any file.")(command)


def complete_name(context: click.Context, _argument: click.Parameter, start: str) -> list[str]:
    from eigenfaces.opening import load

    try:
        people = load(context.params.get("model_path") or "model.eigenfaces").people
    except EigenfacesError:
        return []
    names = [person for person in people if person.startswith(start) and person.isprintable()]
    if os.environ.get("_EIGENFACES_COMPLETE") != "bash_complete":
        return names
    # bash inserts a name as it is given. Click's script also reads one backslash away.
    words = os.environ["COMP_WORDS"].split("\n")[int(os.environ["COMP_CWORD"]) :]
    quote = words[0][:1] if words else ""
    return [_for_bash(name, quote).replace("\\", "\\\\") for name in names]


def _for_bash(name: str, quote: str) -> str:
    """As one argument, inside the quote that the user has opened, if any."""
    if quote == "'":
        return name.replace("'", "'\\''")
    return re.sub(r'["$`\\]' if quote == '"' else r"[^\w@%+=:,./-]", r"\\\g<0>", name)


def _size(_context: click.Context, _option: click.Parameter, text: str | None) -> Size | None:
    if text is None:
        return None
    if not (sides := re.fullmatch(r"(\d{1,9})[xX](\d{1,9})", text)):
        raise click.BadParameter(f"{text!r} is not a size such as 92x112.")
    return int(sides[1]), int(sides[2])


def training(command: Command) -> Command:
    """The options of `train`. Each is None unless given."""
    option = click.option
    for add in reversed(
        [
            option(
                "--method",
                type=click.Choice([*METHODS, EMBEDDING], case_sensitive=False),
                help="robust matches textures, and classic is the textbook.  [default: robust]",
            ),
            option("--components", type=int, metavar="N", help="How many components to keep."),
            option(
                "--variance",
                type=float,
                metavar="SHARE",
                help="Keep this share of the variance, such as 0.95.",
            ),
            option(
                "--scaling",
                type=choice(Scaling),
                help="How faces are scaled for their components.  [default: standardize]",
            ),
            option(
                "--distance",
                type=choice(Distance),
                help="How the nearest and centroid classifiers compare signatures.",
            ),
            option(
                "--drop-first", type=int, metavar="N", help="Match without the first N components."
            ),
            option(
                "--classifier",
                type=choice(Classifier),
                help="What ranks the people.  [default: fisher, or nearest for classic]",
            ),
            option("--names", type=choice(Names), help="Where a person's name comes from."),
            option("--size", metavar="WxH", callback=_size, help="The size that faces are cut to."),
            detect,
            min_face,
            embedding,
            rate("0.01"),
        ]
    ):
        command = add(command)
    return command


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
