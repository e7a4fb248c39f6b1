"""Whether "unknown" is right: the printed rate, growing and mislabeled galleries, ablations."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

import eigenfaces
from bench import flaws, tools
from eigenfaces.evaluation.identification import outcomes
from eigenfaces.evaluation.runs import Photos
from eigenfaces.evaluation.splits import Split, read_splits
from eigenfaces.features import texture
from eigenfaces.inputs.sources import Labeled
from eigenfaces.matching.strangers import Strangers
from eigenfaces.settings import Settings

WITH_STRANGERS = (
    "orl-strangers orl-few-strangers mixed lfw-strangers lfw-many-5 lfw-many-20 lfw-many-all "
    "families children sunglasses"
)
RATES = (0.1, 0.01, 0.001)
ABLATIONS = {
    "Nothing": {},
    "The likeness of a person's own photos": {"likeness_slope": 0},
    "The nearest other people": {"neighbor_share": 0},
    "The margin for few people": {"few_people_margin": 0},
    "Vagueness from symmetry": {"SYMMETRY_SLOPE": 0},
    "Vagueness from flaws": {"FLAW_SLOPE": 0},
}


class Trial:
    """Splits whose photos are read once, and can be scored again and again."""

    def __init__(self, labeled: list[Labeled], splits: list[Split], settings: Settings) -> None:
        self.labeled, self.splits, self.settings = labeled, splits, settings
        self.photos = Photos(labeled, splits, [settings], None)

    def figures(self, rates: Sequence[float] = (0.01,), splits: list[Split] | None = None) -> list:
        """For each rate, per cent of known probes missed and of strangers named."""
        scored = [self.photos.score(split, self.settings) for split in splits or self.splits]
        pairs = []
        for rate in rates:
            found = outcomes(self.labeled, scored, rate)
            missed = [not (o.named and o.rank == 1) for o in found if o.role == "probe"]
            named = [o.named for o in found if o.role == "stranger"]
            pairs.append((100 * np.mean(missed), 100 * np.mean(named)))
        return pairs


def protocol(data: Path, name: str, **options: object) -> Trial:
    return Trial(*read_splits(tools.PROTOCOLS / f"{name}.csv", data), Settings.of(**options))


def rates(data: Path, **options: object) -> None:
    tools.print_header(["Protocol", *(f"At {100 * rate:g}%" for rate in RATES)])
    for name in WITH_STRANGERS.split():
        tools.print_row([name, *map(_cell, protocol(data, name, **options).figures(RATES))])


def run(data: Path) -> None:
    rates(data)
    print()
    _growing(data)
    print()
    _split_people(data)


def ablations(data: Path) -> None:
    names = ["orl-strangers", "orl-few-strangers", "mixed", "families", "children"]
    cells = [
        ("Caltech", "None", 1, 1),
        ("Caltech", "Blur of 3 pixels", 1, 1),
        ("ORL", "Painted sunglasses", 1, 1),
    ]
    portraits = flaws.portraits(data)
    tools.print_header(
        ["Left out", *names, *(f"{s} {n}x{k}: {flaw.lower()}" for s, flaw, n, k in cells)]
    )
    for label, change in ABLATIONS.items():
        with _changed(change):
            row = [_cell(protocol(data, name).figures()[0]) for name in names]
            row += [flaws.cell(portraits[s], flaw, n, k) for s, flaw, n, k in cells]
        tools.print_row([label, *row])


@contextmanager
def _changed(values: dict[str, float]) -> Iterator[None]:
    with ExitStack() as stack:
        for name, value in values.items():
            if name.isupper():
                stack.enter_context(mock.patch.object(texture, name, value))
            else:
                stack.enter_context(mock.patch.object(Strangers, name, value))
        yield


def _growing(data: Path) -> None:
    """The first photos of each person of lfw-many-all train."""
    labeled, (split,) = read_splits(tools.PROTOCOLS / "lfw-many-all.csv", data)
    people, rng = sorted({labeled[index].person for index in split.train}), np.random.default_rng(0)
    own = [[i for i in split.train if labeled[i].person == person] for person in people]
    galleries = [
        split._replace(train=[i for some in own for i in some[:n]]) for n in (2, 5, 20, None)
    ]
    wrong = list(labeled)
    for index in rng.choice(split.train, round(0.03 * len(split.train)), replace=False):
        others = [person for person in people if person != labeled[index].person]
        wrong[index] = labeled[index]._replace(person=str(rng.choice(others)))
    tools.print_header(["Photos a person", 2, 5, 20, "All"])
    for label, photos in (("Right labels", labeled), ("3% of the labels wrong", wrong)):
        trial = Trial(photos, galleries, Settings())
        tools.print_row([label, *(_cell(trial.figures(splits=[one])[0]) for one in galleries)])


def _split_people(data: Path) -> None:
    """Five of ten people are filed under two names each. The probes show the other five."""
    tools.print_header(
        ["Five of ten people split", "Others named before", "After", "Pairs told of"]
    )
    labeled, _ = read_splits(tools.PROTOCOLS / "lfw-5.csv", data)
    for name, photos in (
        ("ORL", [Labeled(f.parent.name, f) for f in sorted(data.glob("orl/*/*.pgm"))]),
        ("LFW", labeled),
    ):
        own: dict[str, list] = {}
        for photo in photos:
            own.setdefault(photo.person, []).append(photo.photo)
        everyone = [files for files in own.values() if len(files) >= 10][:40]
        named, told, wrongly = [], 0, 0
        for start in range(0, len(everyone) - 9, 10):
            ten = dict(zip("abcdefghij", everyone[start:], strict=False))
            whole = {person: files[:6] for person, files in ten.items()}
            halves = {p + half: whole[p][n::2] for p in "abcde" for n, half in enumerate(("", "2"))}
            models = [eigenfaces.train(source) for source in (whole, whole | halves)]
            named += [
                [m.identify(f)[0].person == p for m in models] for p in "fghij" for f in ten[p][6:]
            ]
            pairs = [text.split()[:3:2] for text in models[1].notes.notices if "one person" in text]
            told += sum(a + "2" == b for a, b in pairs)
            wrongly += sum(a + "2" != b for a, b in pairs)
        shares = (f"{share:.0%}" for share in np.mean(named, axis=0))
        tools.print_row(
            [name, *shares, f"{told} of {len(everyone) // 10 * 5}, and {wrongly} wrongly"]
        )


def _cell(pair: tuple[float, float]) -> str:
    return f"{pair[0]:.1f} / {pair[1]:.1f}"
