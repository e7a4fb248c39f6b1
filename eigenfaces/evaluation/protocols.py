"""`evaluate`: from a source and a plan to an Evaluation."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from eigenfaces.core.errors import OptionError, SourceError
from eigenfaces.core.options import Names
from eigenfaces.core.results import Notes, Skipped
from eigenfaces.evaluation import identification, rates
from eigenfaces.evaluation.identification import Outcome, file_of
from eigenfaces.evaluation.result import MOST_MISTAKES, Evaluation, Mistake, OutputTable, versions
from eigenfaces.evaluation.runs import (
    MAX_PHOTOS,
    MISNAMED,
    MISTAKES,
    STRANGER_NAMED,
    Photos,
    Scored,
)
from eigenfaces.evaluation.splits import Plan, Split, draw, read_splits, with_probes
from eigenfaces.evaluation.sweeps import PER_PERSON, variants_of
from eigenfaces.inputs.folders import PathLike, path_of
from eigenfaces.inputs.sources import Labeled, Source, gather
from eigenfaces.parallel.batches import Progress, in_batches
from eigenfaces.settings import Options, Settings

# Probes that say nothing of the method: how to find them, what they are, and what they do if kept.
_UNFIT = (
    (Photos.unreadable, "that cannot be read", "They count as photos without a face."),
    (Photos.unclear, "with several faces, of which none stands out", "Their first is tested."),
    (
        Photos.copies,
        "whose face is a copy or a mirror of a training photo's",
        "They are counted, and flatter the result.",
    ),
)


class _Run(NamedTuple):
    standing: tuple[Any, ...]
    number: int  # of its variant
    scored: list[Scored]
    found: list[Outcome]
    summary: dict[str, Any]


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

    `sweep` maps options to lists of values. Every combination runs on the same splits, but for
    those that `train_per_person` changes. The result describes the best one.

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
    variants, notices = variants_of(dict(options), sweep or {})
    if PER_PERSON in (sweep or {}) and plan.train_per_person is not None:
        raise OptionError("give train-per-person one value or a sweep, not both")
    plans = [
        replace(plan, train_per_person=v.values.get(PER_PERSON, plan.train_per_person))
        for v in variants
    ]
    labeled, drawn, notes = _splits(source, plans, probes, splits, names)
    methods = [variant.settings for variant in variants]
    photos = Photos(labeled, [split for own in drawn.values() for split in own], methods, progress)
    drawn, unfit = _testable(photos, drawn, methods, probes is None and splits is None)

    table: list[dict[str, Any]] = []
    best: _Run | None = None
    for variant, own in zip(variants, plans, strict=True):
        scored = _score(photos, drawn[own], variant.settings, progress)
        found = identification.outcomes(labeled, scored, variant.settings.false_match_rate)
        summary = identification.summarize(labeled, scored, found, false_accept_rates, plan.seed)
        table.append(variant.row(summary))
        if best is None or variant.standing(summary) < best.standing:
            best = _Run(variant.standing(summary), len(table) - 1, scored, found, summary)
    assert best is not None
    _, number, scored, found, summary = best
    table[number]["best_on_test_data"] = True
    settings, chosen = methods[number], drawn[plans[number]]

    protocol = f"splits of {splits}" if splits else "separate probes" if probes else plans[number]
    head = {"protocol": str(protocol), "photos": len(labeled)}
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
        _mistakes(photos, chosen, settings, scored),
        notes.joined(Notes(skipped, notices + unfit)),
    )


def _splits(
    source: Source,
    plans: list[Plan],
    probes: Source | None,
    splits: PathLike | None,
    names: Names | None,
) -> tuple[list[Labeled], dict[Plan, list[Split]], Notes]:
    """The photos, and the splits of each plan. Given splits go with the default plan alone."""
    plan = plans[0]
    if (probes is not None) + (splits is not None) + (plan != Plan(seed=plan.seed)) > 1:
        raise OptionError("give only one of probes, a split file, and options that draw splits")
    if splits is not None:
        if names is not None or not os.path.isdir(path_of(source) or ""):
            raise OptionError(
                "with a split file, the source is the folder that its paths start from"
            )
        labeled, given = read_splits(Path(splits), Path(str(source)))
        return labeled, {plan: given}, Notes()
    if names == "tags":
        raise OptionError("evaluate takes one person a photo; sort the photos into folders first")
    labeled, notes = gather(source, names, MAX_PHOTOS)
    if probes is None:
        return labeled, {plan: draw(labeled, plan) for plan in dict.fromkeys(plans)}, notes
    others, more = gather(probes, names, MAX_PHOTOS)
    labeled, given = with_probes(labeled, others)
    return labeled, {plan: given}, notes.joined(more)


def _testable(
    photos: Photos, drawn: dict[Plan, list[Split]], methods: list[Settings], drop: bool
) -> tuple[dict[Plan, list[Split]], tuple[str, ...]]:
    """Splits that we drew lose their unfit probes. Those that the user gave stay as they are."""
    framings, notices = {settings.framing: settings for settings in methods}.values(), []
    for find, which, if_kept in _UNFIT:
        indices: set[int] = set()
        kept: dict[Plan, list[Split]] = {plan: [] for plan in drawn}
        for plan, split in ((plan, split) for plan, own in drawn.items() for split in own):
            out = {index for settings in framings for index in find(photos, split, settings)}
            rest = Split(split.train, *([i for i in part if i not in out] for part in split[1:]))
            kept[plan] += [rest] if rest.probe else []
            indices |= out
        if indices:
            example = _short(file_of(photos.labeled, min(indices)))
            notice = f"Probes {which}: {len(indices)}, such as {example}."
            if drop and not all(kept.values()):
                raise SourceError(f"{notice} That leaves nothing to test on.")
            notices.append(f"{notice} {'They are left out.' if drop else if_kept}")
            drawn = kept if drop else drawn
    return drawn, tuple(notices)


def _score(
    photos: Photos, splits: list[Split], settings: Settings, progress: Progress | None
) -> list[Scored]:
    return list(in_batches(lambda some: photos.score(some[0], settings), splits, 1, progress))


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
    photos: Photos, splits: list[Split], settings: Settings, scored: list[Scored]
) -> list[Mistake]:
    """The worst of each kind, with each photo once."""
    tested = cache(lambda number: photos.probes(splits[number], settings))
    cases = [(n, row) for n, result in enumerate(scored) for row in result.nearest]
    worst: dict[str | None, dict[int, Mistake]] = {kind: {} for kind in MISTAKES}
    for number, row in sorted(cases, key=lambda case: -scored[case[0]].badness(case[1])):
        result = scored[number]
        index, kind = result.probes[row], result.mistakes[row] or ""
        person, candidate = (
            photos.labeled[index].person,
            result.people[result.distances[row].argmin()],
        )
        if kind == STRANGER_NAMED:
            caption = f"A stranger{f' ({person})' if person else ''} was named {candidate}."
        elif kind == MISNAMED:
            caption = f"{person} was misnamed {candidate}."
        else:
            caption = f"{person} was left unknown. The nearest was {candidate}."
        faces = tested(number)[index].pixels, result.nearest[row]
        file = _short(file_of(photos.labeled, index))
        worst[kind].setdefault(index, Mistake(file, caption, faces, kind))
    return [mistake for own in worst.values() for mistake in list(own.values())[:MOST_MISTAKES]]


def _short(file: str) -> str:
    """A photo's folder and name, which is all that a report needs."""
    return "/".join(Path(file).parts[-2:])
