"""What `train` and `info` say about a model."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from eigenfaces.cli import options, output
from eigenfaces.core.results import Notes
from eigenfaces.core.space import FaceSpace
from eigenfaces.disk.container import read_ahead, version_of
from eigenfaces.storage.places import has_index

if TYPE_CHECKING:
    from eigenfaces.model import Model


def open_model(path: Path) -> "Model":
    read = None if has_index(path) else read_ahead(path)
    from eigenfaces import opening  # this import takes as long as the reading

    opening.take_answers(path)  # of a review that is running, or was killed
    model = opening.load_from(path, options.network_place(), read)
    output.notes(model.notes)
    return model


def fields(model: "Model", path: Path) -> dict[str, Any]:
    settings, others = model.settings, model.spaces
    del others["pixel"]
    chosen = settings.as_fields()
    network = chosen.pop("embedding")  # that field is the space of this name
    return {
        "model": str(path),
        "format": version_of(path),
        "people": model.people,
        "photos": len(model.faces),
        "enrolled": sum(entry.added_later for entry in model.faces.entries),
        **{name: value for name, value in chosen.items() if name != "min_face"},
        "size": model.recipe.size,
        "aligned": model.recipe.crop_size is None,
        "space": settings.describer.space,
        **_space_fields(model.pixel_space),
        "texture": None,
        **{name: _space_fields(space) for name, space in others.items()},
        "network": network,
        "calibration": model.matcher.calibration.basis,
        "estimate": model.estimate and model.estimate._asdict(),
    }


def show(model: "Model") -> None:
    settings, (width, height) = model.settings, model.recipe.size
    people = output.count(len(model.people), "person", "people")
    framing = "aligned" if model.recipe.crop_size is None else "kept in their own framing"
    output.line(
        f"{people}, {output.count(len(model.faces), 'photo')}; faces {framing}, {width}x{height}"
    )
    for name, space in model.spaces.items():
        kept = f"{output.count(len(space.eigenvalues), 'component')}, {space.shares.sum():.1%}"
        role = "; does the matching" if space is model.matcher.space else ""
        output.line(f"{name.title()} space: {kept} of the variance{role}")
    if settings.embedding:
        output.line(f"Face network: {settings.embedding.path}")
    if (expected := model.estimate) is None:
        output.line("No estimate for new photos: that needs two different photos of one person.")
        return
    output.line(f"Expected on new photos like these (from {expected.photos} held out; 95% ranges):")
    output.line(f"  right person nearest  {_share(expected.rank1, expected.rank1_interval)}")
    output.line(
        f"  and named             {_share(expected.matched, expected.matched_interval)}, "
        f"while naming at most about {100 * settings.false_match_rate:g}% of strangers"
    )


def show_change(
    model: "Model", path: Path, notes: Notes, form: str, done: list[str], extra: dict[str, Any]
) -> None:
    """The end of a command that wrote a model: `done` as text, or `extra` in JSON."""
    output.notes(notes)
    if form == "json":
        output.document(fields(model, path) | extra | output.notes_fields(notes))
    else:
        show(model)
        for text in done:
            output.line(text)
    output.exit_if_unreadable(notes)


def _space_fields(space: FaceSpace) -> dict[str, Any]:
    return {
        "solver": space.solver,
        "components": len(space.eigenvalues),
        "variance": float(space.shares.sum()),
        "eigenvalues": space.eigenvalues.tolist(),
    }


def _share(value: float, interval: tuple[float, float]) -> str:
    return f"{value:4.0%} ({interval[0]:.0%} to {interval[1]:.0%})"
