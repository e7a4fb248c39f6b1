"""Who trains and who probes."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eigenfaces.core.errors import OptionError, SourceError
from eigenfaces.core.names import as_name
from eigenfaces.core.options import check_count
from eigenfaces.inputs.delimited import find_header, read_rows
from eigenfaces.inputs.folders import path_of
from eigenfaces.inputs.lists import listed_path
from eigenfaces.inputs.sources import Labeled

MAX_SPLITS = 2000


class Split(NamedTuple):
    """Indices into a list of photos. Strangers are probes of people who are not in the gallery."""

    train: list[int]
    probe: list[int]
    stranger: list[int]


@dataclass(frozen=True)
class Plan:
    """How to draw splits. With none of the first three, half of each person's photos train."""

    train_per_person: int | None = None
    folds: int | None = None
    leave_one_out: bool = False
    strangers: float = 0.0  # the share of people to hold out
    repeats: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if (self.train_per_person is not None) + (self.folds is not None) + self.leave_one_out > 1:
            raise OptionError("give only one of train-per-person, folds and leave-one-out")
        for name, least in (("train_per_person", 1), ("folds", 2), ("repeats", 1), ("seed", 0)):
            if getattr(self, name) is not None:
                check_count(name.replace("_", "-"), getattr(self, name), least)
        if not 0 <= self.strangers < 1:
            raise OptionError(f"strangers must be a share from 0 to below 1, not {self.strangers}")
        if self.leave_one_out and self.repeats > 1 and not self.strangers:
            raise OptionError("leave-one-out has nothing random to repeat")

    def __str__(self) -> str:
        parts = ["half of each person's photos train"]
        if self.train_per_person:
            parts = [f"{self.train_per_person} of each person's photos train"]
        elif self.folds or self.leave_one_out:
            parts = [f"{self.folds}-fold" if self.folds else "leave one out"]
        parts += [f"{self.strangers:.0%} of people as strangers"] if self.strangers else []
        parts += [f"{self.repeats} repeats"] if self.repeats > 1 else []
        return ", ".join([*parts, f"seed {self.seed}"])


def draw(photos: Sequence[Labeled], plan: Plan) -> list[Split]:
    by_person = defaultdict(list)
    for index in sorted(range(len(photos)), key=lambda i: path_of(photos[i].photo) or ""):
        by_person[photos[index].person].append(index)
    everyone = [by_person[person] for person in sorted(by_person)]
    held = max(1, round(plan.strangers * len(everyone))) if plan.strangers else 0
    if held >= len(everyone):
        raise SourceError(
            f"{len(everyone)} people are too few to hold that share out as strangers."
        )
    rng, splits = np.random.default_rng(plan.seed), []
    for _ in range(plan.repeats):
        people = [rng.permutation(everyone[i]).tolist() for i in rng.permutation(len(everyone))]
        strangers = sorted(index for own in people[:held] for index in own)
        known = {index for own in people[held:] for index in own}
        for probes in filter(None, _probe_sets(people[held:], plan)):
            splits.append(Split(sorted(known.difference(probes)), sorted(probes), strangers))
            if len(splits) > MAX_SPLITS:
                raise SourceError(f"That is over the limit of {MAX_SPLITS} splits. Try --folds 10.")
        if not splits:
            least = (plan.train_per_person or 1) + 1
            raise SourceError(
                f"Nobody has the {least} photos that this split needs, so nothing is left to "
                "test on. Add photos, or give --probes."
            )
    return splits


def _probe_sets(people: list[list[int]], plan: Plan) -> Iterator[list[int]]:
    """A person with one photo only ever trains."""
    testable = [index for own in people if len(own) > 1 for index in own]
    if plan.leave_one_out:
        yield from ([index] for index in sorted(testable))
    elif plan.folds:
        yield from (testable[fold :: plan.folds] for fold in range(min(plan.folds, len(testable))))
    else:
        yield [i for own in people for i in own[plan.train_per_person or (len(own) + 1) // 2 :]]


def with_probes(gallery: list[Labeled], probes: list[Labeled]) -> tuple[list[Labeled], list[Split]]:
    photos, known = gallery + probes, {photo.person for photo in gallery}
    split = Split(list(range(len(gallery))), [], [])
    for index, photo in enumerate(probes, len(gallery)):
        (split.probe if photo.person in known else split.stranger).append(index)
    if not split.probe:
        raise SourceError(
            f"No probe has the name of anybody in the gallery, such as '{gallery[0].person}'. "
            "Name the folders alike."
        )
    return photos, [split]


def read_splits(path: Path, folder: Path) -> tuple[list[Labeled], list[Split]]:
    """A CSV of split,role,person,file, with files relative to `folder`."""
    titles = ("split", "role", "person", "file")
    columns, rows = find_header(read_rows(path), titles, titles, path)
    photos: dict[tuple[str, str], int] = {}
    splits: dict[str, Split] = defaultdict(lambda: Split([], [], []))
    labeled = []
    for row in rows:
        name, role, person, file = (row.cell(columns[title]) for title in titles)
        origin, role, person = f"{path}, line {row.line}", role.casefold(), as_name(person)
        if role not in Split._fields or not file or not (person or role == "stranger"):
            raise SourceError(
                f"{origin}: expected a role (train, probe or stranger), person and file."
            )
        if (person, file) not in photos:
            photos[person, file] = len(photos)
            labeled.append(Labeled(person, listed_path(file, folder), origin))
        getattr(splits[name], role).append(photos[person, file])
    if not splits or len(splits) > MAX_SPLITS:
        raise SourceError(f"{path} must have from 1 to {MAX_SPLITS} splits, not {len(splits)}.")
    for name, split in splits.items():
        known = {labeled[index].person for index in split.train}
        if not split.train or not split.probe:
            raise SourceError(f"{path}: split {name} needs both train and probe rows.")
        for index in split.probe + split.stranger:
            if (labeled[index].person in known) == (index in split.stranger):
                raise SourceError(
                    f"{labeled[index].origin}: in split {name}, a probe's person must have "
                    "training photos, and a stranger's must not."
                )
    if not any(os.path.exists(str(photo.photo)) for photo in labeled):
        raise SourceError(f"The photos of {path} are not in {folder}. Give their folder as SOURCE.")
    return labeled, list(splits.values())
