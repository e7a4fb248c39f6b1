"""The page of `explain` on a model: a lesson that follows its faces from pixels to a name."""

import base64
import os
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from eigenfaces import exporter
from eigenfaces.arrays import Array
from eigenfaces.core.faces import Cuts
from eigenfaces.features.shape import Sampler, shipped_shapes
from eigenfaces.features.texture import shape_free
from eigenfaces.inspecting import shape_tiles
from eigenfaces.model import Model
from eigenfaces.report import statistics_charts as charts
from eigenfaces.report import statistics_text as text
from eigenfaces.report import worked
from eigenfaces.report.charts import Chart
from eigenfaces.report.slides import Page

_EIGENFACES, _MODES, _SLIDER_FACES = 16, 4, 20
_SLIDER_VALUES = 3_000_000  # over all eigenfaces, which keeps the page under 10 MB


def lesson(model: Model, found: dict[str, Any]) -> Page:
    faces, space, photo = model.faces, model.pixel_space, found["photo"]
    example = photo["pixels"] if photo else faces.pixels[0]
    tiles = exporter.eigenface_tiles(faces.pixels, space.components[:_EIGENFACES], space.shares)[1:]
    modes = shape_tiles(model, _MODES)
    values = {
        "found": found,
        "photo": photo and _without_paths(photo),
        "model": model,
        "text": text,
        "worked": worked,
        "steps": worked.pixel_steps(model, found, example),
        "n": len(faces),
        "d": example.size,
        "first_values": example.ravel()[:8].tolist(),
        "eigenfaces": tiles,
        "modes": modes,
        "shapes": shipped_shapes(),
        "sliders": _slider_data(model, photo),
    }
    pictures = _pictures(model, found, example) | {t.name: t.picture for t in (*tiles, *modes)}
    return Page("lesson.html", values, pictures, _charts(model, found))


def _without_paths(photo: dict[str, Any]) -> dict[str, Any]:
    """The page is handed out, so it tells nothing of the teacher's folders."""
    candidates = [
        one | {"nearest_photo": os.path.basename(one["nearest_photo"].replace("\\", "/"))}
        for one in photo["candidates"]
    ]
    return photo | {"file": os.path.basename(photo["file"] or ""), "candidates": candidates}


def _pictures(model: Model, found: dict[str, Any], example: Array) -> dict[str, Image.Image]:
    statistics, photo, face = (
        found["faces"],
        found["photo"],
        Cuts(example[None], model.recipe.frame),
    )
    scaled = model.pixel_space.scaler.apply(example.reshape(1, -1)).reshape(example.shape)
    pictures = {
        "face": exporter.as_picture(example),
        "first-rows": exporter.as_picture(np.kron(example[:4].reshape(1, -1), np.ones((24, 4)))),
        "scaled": exporter.signed_picture(scaled),
        **{name: exporter.as_picture(statistics[name]) for name in ("mean", "median", "mode")},
        **{name: _from_zero(statistics[name]) for name in ("range", "deviation")},
        "variation": _from_zero(statistics["coefficient_of_variation"]),
        "landmarks": _with_landmarks(face),
        "shape-free": exporter.as_picture(shape_free(face)[0]),
    }
    if photo:
        pictures["nearest"] = exporter.as_picture(photo["nearest_pixels"])
        if photo["evenly_lit"] is not None:
            pictures["evenly-lit"] = exporter.signed_picture(photo["evenly_lit"])
    if factors := found["factors"]:
        for number, loading in enumerate(factors["loadings"].T, 1):
            pictures[f"factor-{number}"] = exporter.signed_picture(loading.reshape(example.shape))
        pictures["own-variance"] = _from_zero(factors["specific_variances"].reshape(example.shape))
    return pictures


def _charts(model: Model, found: dict[str, Any]) -> dict[str, Chart]:
    faces, photo, order = model.faces, found["photo"], "face, sorted by person"
    part = f" It shows {len(found['photos'])} of the faces." * (len(found["photos"]) < len(faces))
    drawn = {
        "gram": charts.matrix(
            found["covariance"],
            f"The Gram matrix G. A square on the diagonal is one person.{part}",
            order,
        ),
        "scree": charts.scree(found["shares"]),
        "map": charts.face_map(
            found["map"], faces.labels, faces.people, photo and photo["pixel_signature"]
        ),
        "correlation": charts.matrix(
            found["correlation"], f"The correlation of each face with each other.{part}", order
        ),
    }
    if boundary := found["boundary"]:
        drawn["boundary"] = charts.boundary(boundary, text.boundary_note(boundary))
    if photo:
        drawn["signature"] = charts.signature_bars(photo["signature"], photo["space"])
    for number, test in enumerate(found["attributes"]["strongest"] if found["attributes"] else ()):
        caption = f"Each dot is a {'person' if test['personal'] else 'photo'}."
        drawn[f"attribute-{number + 1}"] = charts.scatter(
            test, test["attribute"], f"component {test['component']}", caption, len(test["points"])
        )
    return drawn


def _with_landmarks(face: Cuts) -> Image.Image:
    shapes, frame, (height, width) = shipped_shapes(), face.frame, face.pixels.shape[1:]
    (landmarks,) = shapes.landmarks(Sampler(face.pixels, frame))
    size = 224, round(224 * height / width)
    picture = Image.fromarray(face.pixels[0]).resize(size).convert("RGB")
    for x, y in (landmarks - frame[:2]) / (frame.width, frame.height) * size:
        ImageDraw.Draw(picture).circle((x, y), 3, "#ffd400", "black")
    return picture


def _from_zero(values: Array) -> Image.Image:
    """Black for zero and white for the largest."""
    values = np.nan_to_num(values.astype(float))
    return exporter.as_picture(255 * values / (values.max() or 1))


def _slider_data(model: Model, photo: dict[str, Any] | None) -> dict[str, Any]:
    """A pixel is offset + gain * (mean + the sum of coordinate * step * direction)."""
    space, faces = model.pixel_space, model.faces
    count = min(_SLIDER_VALUES // space.components.shape[1], len(space.eigenvalues))
    firsts = np.unique(faces.labels, return_index=True)[1][:_SLIDER_FACES]
    scores = space.project(faces.pixels[firsts].reshape(len(firsts), -1)).coordinates
    shown = list(zip(faces.people, faces.pixels[firsts], scores, strict=False))
    if photo:
        shown.insert(0, ("the photo", photo["pixels"], photo["pixel_signature"]))
    directions = space.components[:count] * space.scaler.scale
    step = float(abs(directions).max()) / 32767
    per_image = space.scaler.per_image
    return {
        "size": model.recipe.size,
        "people": len(firsts),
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
