"""Offline HTML pages: one file each, with every picture, style and script inside it."""

import base64
import io
from functools import partial
from pathlib import Path

from PIL import Image

from eigenfaces.core.errors import OptionError
from eigenfaces.inputs.folders import start_of
from eigenfaces.report.outputs import Output
from eigenfaces.report.sections import blocks

TEMPLATES = Path(__file__).with_name("templates")
# The pages of every release have this, from base.html.
_HEAD = (
    b"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    b'<link rel="icon" href="data:,">'
)


def page_output(path: Path, force: bool) -> Output:
    """The place for a page."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"{path} is not a name for a page; end it in .html")
    return Output(path, lambda earlier: _HEAD in start_of(earlier), force)


def write_page(output: Output, template: str, **values: object) -> None:
    """Render a template, with escaping."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.globals["blocks"] = blocks
    environment.filters["png"] = partial(data_url, form="PNG")
    text = environment.get_template(template).render(values)
    output.write(text.encode("utf-8", "backslashreplace"))


def data_url(picture: Image.Image, form: str = "JPEG") -> str:
    buffer = io.BytesIO()
    picture.save(buffer, form, quality=80, compress_level=3)
    return f"data:image/{form.lower()};base64,{base64.b64encode(buffer.getvalue()).decode()}"
