"""Same person or not, on pairs in LFW's format."""

import re
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import OptionError, SourceError
from eigenfaces.core.faces import Cuts
from eigenfaces.core.names import as_name
from eigenfaces.core.options import check_count
from eigenfaces.core.results import Notes, Skipped
from eigenfaces.core.space import Described
from eigenfaces.evaluation import rates
from eigenfaces.evaluation.result import MOST_MISTAKES, Evaluation, Mistake, OutputTable, versions
from eigenfaces.evaluation.runs import MAX_PHOTOS
from eigenfaces.finding.framing import choose_recipe
from eigenfaces.inputs.delimited import read_rows
from eigenfaces.inputs.folders import PathLike, listing
from eigenfaces.loader import load_all
from eigenfaces.matching.cosine_scoring import CosineScoring
from eigenfaces.matching.distances import pairwise
from eigenfaces.parallel.batches import Progress
from eigenfaces.settings import Options, Settings
from eigenfaces.trainer import fit_components

_FOLDS = 10
_WITHOUT_TRAINING = {"method", "size", "detect", "min_face", "embedding", "false_match_rate"}


class Pair(NamedTuple):
    person: str  # of the first photo
    first: str
    second: str
    same: bool


def evaluate_pairs(
    pairs: PathLike,
    folder: PathLike | None = None,
    *,
    seed: int = 0,
    false_accept_rates: tuple[float, ...] = rates.FALSE_ACCEPT_RATES,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Evaluation:
    """Accuracy at a threshold that is chosen on the other folds.

    The robust method scores as `verify` does. The classic one fits its pixel space on the photos
    of the other folds. `folder` defaults to that of the pairs file.
    """
    settings = Settings.of(**options)
    scoring = settings.describer.scoring
    with_prior = scoring if isinstance(scoring, CosineScoring) else None
    check_count("seed", seed, 0)
    rates.check_false_accept_rates(false_accept_rates)
    unused = (
        options.keys() - _WITHOUT_TRAINING
        if with_prior
        else options.keys() & {"classifier", "false_match_rate"}
    )
    if unused:
        raise OptionError(
            f"{min(unused)} does not apply to pairs with the {settings.method} method"
        )
    listed, declared = read_pairs(
        Path(pairs), Path(pairs).parent if folder is None else Path(folder)
    )
    files = sorted({file for pair in listed for file in pair[1:3]})
    recipe = choose_recipe(files, settings.framing)
    loaded = list(load_all(files, recipe, progress))
    index = {file: number for number, file in enumerate(files)}
    ends = np.array([(index[pair.first], index[pair.second]) for pair in listed])
    has_face = np.array([bool(photo.faces) for photo in loaded])
    found, same = has_face[ends].all(axis=1), np.array([pair.same for pair in listed])
    if not found.any():
        raise SourceError(f"No pair of {pairs} has a face in both photos.")
    # Any face can stand in for a missing one, as those pairs are never scored.
    stand_in = next(photo.faces[0] for photo in loaded if photo.faces)
    faces = Cuts.of([photo.faces[0] if photo.faces else stand_in for photo in loaded], recipe.frame)
    folds = _folds(same, declared, seed)

    scores, right = np.zeros(len(same)), np.zeros(len(same), bool)
    described = settings.describer.describe_all(faces)
    shared = _prior_scores(described, ends, with_prior) if with_prior else None
    for fold in np.unique(folds):
        own, test = shared, folds == fold
        if own is None:
            unseen = np.setdiff1d(np.flatnonzero(has_face), ends[test])
            own = _fitted_scores(described, ends, unseen, settings)
        accepted = own >= _best_threshold(own[~test & found], same[~test & found])
        scores[test], right[test] = own[test], (found & (accepted == same))[test]
    scores = np.where(found, scores, scores.min() - 1).round(6)

    people = np.unique([pair.person for pair in listed], return_inverse=True)[1]
    accuracy, interval = rates.share(right, people, seed)
    verify = None
    if with_prior:
        chances = np.vectorize(with_prior.strangers.calibration(1).false_match_rate)(scores)
        accepted = chances <= settings.false_match_rate
        verify = {"same_accepted": accepted[same].mean(), "others_accepted": accepted[~same].mean()}
    summary = {
        "protocol": f"pairs of {pairs}, {len(np.unique(folds))}-fold",
        "photos": len(files),
        "pairs": len(listed),
        "no_face": int((~found).sum()),
        "rank1": None,
        "accuracy": accuracy,
        "accuracy_interval": interval,
        **(rates.verification(scores, same, people, false_accept_rates, seed) or {}),
        "verify": verify,
        "mistakes": {
            "joined": int((found & ~right & ~same).sum()),
            "split": int((found & ~right & same).sum()),
            "pair_without_face": int((~found).sum()),
        },
        "options": settings.as_fields(),
        "seed": seed,
        "versions": versions(),
    }
    columns = folds.tolist(), listed, scores.tolist(), right.tolist()
    rows = [
        (f, p.first, p.second, int(p.same), s, int(r)) for f, p, s, r in zip(*columns, strict=True)
    ]
    table = OutputTable(("fold", "first", "second", "genuine", "score", "right"), lambda: rows)
    wrong = sorted(
        np.flatnonzero(found & ~right), key=lambda i: -abs(scores[i] - np.median(scores))
    )
    mistakes = [
        Mistake(
            " and ".join(Path(file).name for file in listed[i][1:3]),
            "One person was taken for two." if same[i] else "Two people were taken for one.",
            (faces.pixels[ends[i, 0]], faces.pixels[ends[i, 1]]),
            kind,
            ("first", "second"),
        )
        for kind, genuine in (("joined", False), ("split", True))
        for i in [i for i in wrong if same[i] == genuine][:MOST_MISTAKES]
    ]
    skipped = tuple(
        Skipped(file, photo.error or "no face found", bool(photo.error))
        for file, photo in zip(files, loaded, strict=True)
        if not photo.faces
    )
    copies = sum(loaded[a].digest == loaded[b].digest for a, b in ends[found])
    notices = (f"Pairs that hold one photo twice: {copies}.",) if copies else ()
    return Evaluation(summary, {"scores": table}, mistakes, Notes(skipped, notices))


def read_pairs(path: Path, folder: Path) -> tuple[list[Pair], int | None]:
    """Lines of `name n m` or `name n other m`, and the number of folds if the first line has it.

    Photo n of a person is the file in the person's folder whose name ends in that number.
    """
    rows = read_rows(path)
    photos = {
        (as_name(file.parent.name), int(number[0])): str(file)
        for file in map(Path, listing(folder).files)
        if (number := re.search(r"\d{1,9}$", file.stem))
    }
    pairs: list[Pair] = []
    folds = None
    for row in rows:
        cells = [as_name(cell) for cell in row.cells if cell]
        cells = cells[0].split() if len(cells) == 1 else cells
        numbered = [bool(re.fullmatch(r"\d{1,9}", cell)) for cell in cells]
        if not pairs and all(numbered) and len(cells) <= 2:
            folds = int(cells[0]) if len(cells) == 2 else None
            continue
        if len(cells) not in (3, 4) or not (numbered[1] and numbered[-1]):
            if not pairs and not any(numbered):
                continue  # a title or a header
            raise SourceError(f"{path}, line {row.line}: expected 'name n m' or 'name n other m'.")
        ends = (cells[0], int(cells[1])), (cells[0 if len(cells) == 3 else 2], int(cells[-1]))
        for name, number_in_pair in ends:
            if (name, number_in_pair) not in photos:
                raise SourceError(
                    f"{path}, line {row.line}: no photo {number_in_pair} of {name} in {folder}."
                )
        pairs.append(Pair(cells[0], photos[ends[0]], photos[ends[1]], ends[0][0] == ends[1][0]))
    same = sum(pair.same for pair in pairs)
    if min(same, len(pairs) - same) < 2 or len(pairs) > MAX_PHOTOS:
        raise SourceError(f"{path} needs two pairs of each kind, and at most {MAX_PHOTOS} in all.")
    return pairs, folds


def _folds(same: Array, declared: int | None, seed: int) -> Array:
    """The file's own equal blocks, or else seeded folds that share out both kinds of pair."""
    if declared and declared > 1 and len(same) % declared == 0:
        return np.arange(len(same)) // (len(same) // declared)
    order = np.lexsort((np.random.default_rng(seed).random(len(same)), same))
    return np.argsort(order) % _FOLDS


def _best_threshold(scores: Array, same: Array) -> float:
    """Midway between the two neighboring scores that part the kinds best."""
    values = np.unique(scores)
    cuts = np.r_[-np.inf, (values[1:] + values[:-1]) / 2, np.inf]
    others, own = (np.searchsorted(np.sort(scores[kind]), cuts) for kind in (~same, same))
    return float(cuts[np.argmax(others - own)])  # of those that each cut rejects


def _prior_scores(described: Described, ends: Array, scoring: CosineScoring) -> Array:
    blocks = np.array_split(ends, 1 + len(ends) // 500)
    parts = [scoring.pair_evidence(*map(described.take, block.T)) for block in blocks]
    return np.concatenate(parts).astype(np.float64)


def _fitted_scores(described: Described, ends: Array, unseen: Array, settings: Settings) -> Array:
    first, space = settings.drop_first, None
    if len(unseen):
        space = fit_components(described.take(unseen), settings.describer, settings)[0]
    if space is None or len(space.eigenvalues) <= first:
        raise SourceError("The other folds have too few photos of their own to fit components on.")
    signatures = space.project(described.rows).coordinates[:, None, first:]
    distance, eigenvalues = settings.ranking.distance or "euclidean", space.eigenvalues[first:]
    return -np.ravel(
        [pairwise(signatures[a], signatures[b], distance, eigenvalues) for a, b in ends]
    )
