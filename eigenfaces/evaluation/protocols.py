"""`evaluate`: from a source and a plan to an Evaluation."""

import os
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Unpack

from eigenfaces.core.errors import OptionError, SourceError
from eigenfaces.core.options import Names
from eigenfaces.core.results import Notes, Skipped
from eigenfaces.evaluation import identification, rates
from eigenfaces.evaluation.identification import Outcome, file_of
from eigenfaces.evaluation.result import MOST_MISTAKES, Evaluation, Mistake, OutputTable, versions
from eigenfaces.evaluation.runs import Photos, Scored
from eigenfaces.evaluation.splits import Plan, Split, draw, read_splits, with_probes
from eigenfaces.features import EMBEDDING
from eigenfaces.inputs.folders import PathLike, path_of
from eigenfaces.inputs.sources import Labeled, Source, gather
from eigenfaces.parallel.batches import Progress, in_batches
from eigenfaces.settings import Options, Settings

MAX_VARIANTS = 200
_SWEEP_COLUMNS = ("rank1", "rank1_interval", "matched", "strangers_named", "equal_error_rate")


def evaluate(
    source: Source,
    plan: Plan | None = None,
    *,
    probes: Source | None = None,
    splits: PathLike | None = None,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    false_accept_rates: tuple[float, ...] = rates.FALSE_ACCEPT_RATES,
    names: Names | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Evaluation:
    """Measure accuracy on splits that `plan` draws, on separate `probes`, or on saved `splits`.

    `sweep` maps options to lists of values. Every combination runs on the same splits, and the
    result describes the best one.

    Args:
        source: Labeled photos, as `train` takes them. With `splits`, the folder of their files.
        plan: How to draw splits. Default: half of each person's photos train.
        probes: Labeled photos to test on, after training on all of `source`.
        splits: A CSV with the columns split, role, person and file.
        false_accept_rates: Where on the ROC curve to report the true accepts.
        names, progress, options: As for `train`.
    """
    plan = plan or Plan()
    rates.check_false_accept_rates(false_accept_rates)
    variants, notices = _variants(dict(options), sweep or {})
    labeled, chosen, protocol, notes = _protocol(source, plan, probes, splits, names)
    photos = Photos(labeled, chosen, variants, progress)
    chosen, copies = _without_copies(
        photos, chosen, variants, drop=probes is None and splits is None
    )

    table: list[dict[str, Any]] = []
    best: tuple[Settings, list[Scored], list[Outcome], dict[str, Any]] | None = None
    for settings in variants:
        scored = _score(photos, chosen, settings, progress)
        found = identification.outcomes(labeled, scored, settings.false_match_rate)
        summary = identification.summarize(labeled, scored, found, false_accept_rates, plan.seed)
        row = {name: getattr(settings, name) for name in sweep or ()}
        if "embedding" in row:
            row["embedding"] = settings.embedding and settings.embedding.path
        table.append(row | {name: summary[name] for name in _SWEEP_COLUMNS})
        if best is None or _merit(summary) > _merit(best[3]):
            best = settings, scored, found, summary
    assert best is not None
    settings, scored, found, summary = best
    for row, variant in zip(table, variants, strict=True):
        row["best_on_test_data"] = variant is settings

    head = {"protocol": protocol, "photos": len(labeled)}
    head["people"] = len({photo.person for photo in labeled} - {""})
    used = settings.as_fields()
    method = {"sweep": table if sweep else None, "options": used, "seed": plan.seed}
    tables = {
        "splits": OutputTable(
            ("split", "role", "person", "file"), lambda: _split_rows(labeled, chosen, source)
        ),
        "probes": OutputTable(Outcome._fields, lambda: found),
        "scores": OutputTable(
            ("split", "file", "person", "against", "genuine", "score"),
            lambda: identification.score_rows(labeled, scored),
        ),
    }
    skipped = tuple(
        Skipped(file_of(labeled, index), photo.error or "no face found", bool(photo.error))
        for index, photo in enumerate(photos.loaded(chosen[0], settings))
        if not photo.faces
    )
    return Evaluation(
        head | summary | method | {"versions": versions()},
        tables,
        _mistakes(photos, chosen, settings, scored, found),
        notes.joined(Notes(skipped, notices + copies)),
    )


def _variants(
    options: dict[str, Any], sweep: Mapping[str, Sequence[Any]]
) -> tuple[list[Settings], tuple[str, ...]]:
    for name in sweep:
        if name not in Options.__annotations__ or name in options or not sweep[name]:
            raise OptionError(f"cannot sweep {name}: it needs values, and no fixed one beside them")
    variants, refused = [], []
    for values in product(*sweep.values()):
        try:
            chosen = options | dict(zip(sweep, values, strict=True))
            if "method" in sweep and chosen["method"] != EMBEDDING:
                chosen.pop("embedding", None)  # the network is one of the methods to compare
            variants.append(Settings.of(**chosen))
        except OptionError as error:
            refused.append(str(error))
        if len(variants) + len(refused) > MAX_VARIANTS:
            raise OptionError(f"the sweep is over the limit of {MAX_VARIANTS} combinations")
    if not variants:
        raise OptionError(refused[0])
    return variants, tuple(f"Left out of the sweep: {why}." for why in dict.fromkeys(refused))


def _protocol(
    source: Source, plan: Plan, probes: Source | None, splits: PathLike | None, names: Names | None
) -> tuple[list[Labeled], list[Split], str, Notes]:
    if (probes is not None) + (splits is not None) + (plan != Plan(seed=plan.seed)) > 1:
        raise OptionError("give only one of probes, a split file, and options that draw splits")
    if splits is not None:
        if names is not None or not os.path.isdir(path_of(source) or ""):
            raise OptionError(
                "with a split file, the source is the folder that its paths start from"
            )
        return *read_splits(Path(splits), Path(str(source))), f"splits of {splits}", Notes()
    if names == "tags":
        raise OptionError("evaluate takes one person a photo; sort the photos into folders first")
    labeled, notes = gather(source, names)
    if probes is None:
        return labeled, draw(labeled, plan), str(plan), notes
    others, more = gather(probes, names)
    return *with_probes(labeled, others), "separate probes", notes.joined(more)


def _without_copies(
    photos: Photos, splits: list[Split], variants: list[Settings], drop: bool
) -> tuple[list[Split], tuple[str, ...]]:
    """Splits that we drew lose such probes. Those that the user gave stay as they are."""
    framings = {settings.framing: settings for settings in variants}.values()
    copies = [{i for each in framings for i in photos.copies(split, each)} for split in splits]
    if not any(copies):
        return splits, ()
    indices = set().union(*copies)
    notice = (
        f"Probes that are duplicates or mirrors of a training photo: {len(indices)}, such as "
        f"{file_of(photos.labeled, min(indices))}. "
    )
    if not drop:
        return splits, (notice + "They are counted, and flatter the result.",)
    kept = [
        Split(split.train, *([i for i in part if i not in out] for part in split[1:]))
        for split, out in zip(splits, copies, strict=True)
    ]
    if not (kept := [split for split in kept if split.probe]):
        raise SourceError(notice + "That leaves nothing to test on.")
    return kept, (notice + "They are left out.",)


def _score(
    photos: Photos, splits: list[Split], settings: Settings, progress: Progress | None
) -> list[Scored]:
    batches = in_batches(lambda some: photos.score(some[0], settings), splits, 1, progress)
    return list(batches)


def _merit(summary: dict[str, Any]) -> tuple[float, float]:
    return summary["rank1"], -(summary["equal_error_rate"] or 0)


def _split_rows(labeled: list[Labeled], splits: list[Split], source: Source) -> list[list[object]]:
    """With paths relative to the source folder, so that the file can be used elsewhere."""
    folder = path_of(source) or ""
    files = [file_of(labeled, index) for index in range(len(labeled))]
    if os.path.isdir(folder):
        files = [Path(os.path.relpath(file, folder)).as_posix() for file in files]
    else:
        files = list(map(os.path.abspath, files))
    return [
        [number, role, labeled[index].person, files[index]]
        for number, split in enumerate(splits)
        for role, indices in split._asdict().items()
        for index in indices
    ]


def _mistakes(
    photos: Photos,
    splits: list[Split],
    settings: Settings,
    scored: list[Scored],
    found: list[Outcome],
) -> list[Mistake]:
    """Known probes with a wrong candidate and strangers with a name, each photo once."""
    cases = (pair for split in scored for pair in zip(split.probes, split.nearest, strict=True))
    worst: dict[int, Mistake] = {}
    for outcome, (index, nearest) in sorted(
        zip(found, cases, strict=True), key=lambda case: case[0].false_match_rate or 1
    ):
        if nearest is not None and (outcome.role == "probe" or outcome.named):
            probe = photos.loaded(splits[outcome.split], settings)[index].faces[0].pixels
            verb = "named" if outcome.named else "nearest to"
            caption = f"{outcome.person or 'a stranger'} {verb} {outcome.candidate}"
            worst.setdefault(index, Mistake(outcome.file, caption, (probe, nearest)))
    return list(worst.values())[:MOST_MISTAKES]
