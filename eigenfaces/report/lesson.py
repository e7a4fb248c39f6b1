"""The pages of `explain`: a lesson on a model's faces, and a table's statistics."""

import base64
from typing import Any

import numpy as np
from PIL import Image

from eigenfaces import exporter
from eigenfaces.arrays import Array
from eigenfaces.inspecting import gallery_signatures
from eigenfaces.model import Model
from eigenfaces.report import statistics_charts as charts
from eigenfaces.report import statistics_text as text
from eigenfaces.report.outputs import Output
from eigenfaces.report.pages import data_url, write_page

_SLIDER_COMPONENTS = 60
_SLIDER_FACES = 20
_MOST_SCATTERS = 8


def write_lesson(page: Output, model: Model, found: dict[str, Any]) -> None:
    faces, space, photo = model.faces, model.pixel_space, found["photo"]
    example = photo["pixels"] if photo else faces.pixels[0]
    row, statistics = example.reshape(1, -1), found["faces"]
    pictures = {
        "example": exporter.as_picture(example),
        "strip": exporter.as_picture(np.kron(example[:4].reshape(1, -1), np.ones((24, 4)))),
        "scaled": exporter.signed_picture(space.scaler.apply(row).reshape(example.shape)),
        **{name: exporter.as_picture(statistics[name]) for name in ("mean", "median", "mode")},
        **{
            name: _from_zero(statistics[name])
            for name in ("range", "deviation", "coefficient_of_variation")
        },
        "correlation": charts.correlation_matrix(
            found["correlation"], (), "photo, sorted by person"
        ),
        "scree": charts.scree(found["shares"]),
        "map": charts.face_map(
            found["map"], faces.labels, faces.people, photo and photo["pixel_signature"]
        ),
    }
    if found["boundary"]:
        pictures["boundary"] = charts.boundary(found["boundary"])
    if photo:
        pictures["signature"] = charts.signature_bars(photo["signature"], photo["space"])
        pictures["nearest"] = exporter.as_picture(photo["nearest_pixels"])
        if photo["evenly_lit"] is not None:
            pictures["evenly_lit"] = exporter.signed_picture(photo["evenly_lit"])
    factors = []
    if found["factors"]:
        loadings = found["factors"]["loadings"].T.reshape(-1, *example.shape)
        factors = [_png(exporter.signed_picture(loading)) for loading in loadings]
        pictures["noise"] = _from_zero(
            found["factors"]["specific_variances"].reshape(example.shape)
        )
    strongest = found["attributes"]["strongest"][:_MOST_SCATTERS] if found["attributes"] else []
    tiles = exporter.eigenface_tiles(faces.pixels, space.components[:16], space.shares)[1:]
    write_page(
        page,
        "lesson.html",
        found=found,
        model=model,
        text=text,
        n=len(faces),
        d=row.size,
        first_values=row[0, :8].tolist(),
        pictures={name: _png(picture) for name, picture in pictures.items()},
        eigenfaces=[(_png(tile.picture), tile.caption) for tile in tiles],
        factors=factors,
        scatters=[
            (_png(charts.scatter(t, t["attribute"], f"component {t['component']}")), t["personal"])
            for t in strongest
        ],
        sliders=_slider_data(model, photo),
    )


def write_table_page(page: Output, found: dict[str, Any]) -> None:
    figures = []
    if found["eigenvalues"] is not None and len(found["eigenvalues"]):
        names = found["variables"]
        figures = [
            (charts.scree(found["shares"]), "The scree plot."),
            (
                charts.biplot(found["scores"], found["loadings"], found["labels"], names),
                "The biplot: rows as their scores, variables as their loadings (enlarged).",
            ),
            (charts.correlation_matrix(found["correlation"], names), "The correlation matrix."),
        ]
    numeric = [test for test in found["associations"] if test["kind"] == "numeric"]
    for test in sorted(numeric, key=lambda test: -abs(test["pearson"]["r"]))[:_MOST_SCATTERS]:
        figures.append(
            (charts.scatter(test, test["x"], test["y"]), f"r = {test['pearson']['r']:.3f}")
        )
    urls = [(_png(figure), caption) for figure, caption in figures]
    write_page(
        page, "table.html", found=found, sections=list(text.table_sections(found)), figures=urls
    )


def _png(picture: Image.Image) -> str:
    return data_url(picture, "PNG")


def _from_zero(values: Array) -> Image.Image:
    """Black for zero and white for the largest."""
    values = np.nan_to_num(values.astype(float))
    return exporter.as_picture(255 * values / (values.max() or 1))


def _slider_data(model: Model, photo: dict[str, Any] | None) -> dict[str, Any]:
    """A pixel is offset + gain * (mean + the sum of coordinate * step * direction)."""
    space, faces = model.pixel_space, model.faces
    count = min(_SLIDER_COMPONENTS, len(space.eigenvalues))
    scores = gallery_signatures(model, "pixel")
    firsts = np.unique(faces.labels, return_index=True)[1][:_SLIDER_FACES]
    shown = [(faces.entries[i].person, faces.pixels[i], scores[i]) for i in firsts]
    if photo:
        shown.insert(0, ("the photo", photo["pixels"], photo["pixel_signature"]))
    directions = space.components[:count] * space.scaler.scale
    step = float(abs(directions).max()) / 32767
    per_image = space.scaler.per_image
    return {
        "size": model.recipe.size,
        "mean": _packed(space.scaler.mean, "<f4"),
        "directions": _packed(np.round(directions / step), "<i2"),
        "step": step,
        "deviations": np.sqrt(space.eigenvalues[:count]).tolist(),
        "faces": [
            {
                "name": name,
                "pixels": _packed(pixels, "u1"),
                "signature": signature[:count].tolist(),
                "offset": pixels.mean() if per_image else 0,
                "gain": pixels.std(ddof=1) if per_image else 1,
            }
            for name, pixels, signature in shown
        ],
    }


def _packed(values: Array, dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()
