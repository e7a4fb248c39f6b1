"""Offline HTML pages: one file each, with every picture, style and script inside it."""

import base64
import io
import os
from pathlib import Path

from PIL import Image

from eigenfaces.core.errors import OptionError

TEMPLATES = Path(__file__).with_name("templates")


def check_page_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"{path} is not a name for a page; end it in .html")


def write_page(path: Path, template: str, **values: object) -> None:
    """Render a template with escaping. Pages show faces, so only their owner may read them."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    text = environment.get_template(template).render(values)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


def data_url(picture: Image.Image, form: str = "JPEG") -> str:
    buffer = io.BytesIO()
    picture.save(buffer, form, quality=80)
    return f"data:image/{form.lower()};base64,{base64.b64encode(buffer.getvalue()).decode()}"
