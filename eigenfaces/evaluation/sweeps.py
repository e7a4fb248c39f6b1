"""The combinations of a sweep, and which of them is the best."""

from collections.abc import Mapping, Sequence
from itertools import product
from numbers import Real
from typing import Any, NamedTuple

from eigenfaces.core.errors import OptionError
from eigenfaces.features import EMBEDDING
from eigenfaces.settings import Options, Settings

MAX_VARIANTS = 200
PER_PERSON = "train_per_person"  # the one option that changes the splits
SWEEPABLE = (*Options.__annotations__, PER_PERSON)
BEST = (
    "The best row has the highest share of known faces named rightly, less the shares of known "
    "faces named wrongly and of strangers named. Ties go to the higher rank 1, then to the lower "
    "equal error, and then to the smaller values."
)
# A row's fields after those of the options. The first five are those of release 0.1.0.
_FIRST = ("rank1", "rank1_interval", "matched", "strangers_named", "equal_error_rate")
_WITH_INTERVAL = ("rank5", "matched", "misnamed", "strangers_named", "equal_error_rate")
_LATER = ("misnamed", "rank5", "probes", "strangers", *(f"{n}_interval" for n in _WITH_INTERVAL))


class Variant(NamedTuple):
    values: dict[str, Any]  # of the swept options
    settings: Settings

    def row(self, summary: dict[str, Any]) -> dict[str, Any]:
        first, later = ({name: summary[name] for name in names} for names in (_FIRST, _LATER))
        return self.values | first | {"best_on_test_data": False} | later

    def standing(self, summary: dict[str, Any]) -> tuple[Any, ...]:
        """Lower is better, as BEST says. No two variants stand alike, so no order decides."""
        gain = summary["matched"] - summary["misnamed"] - (summary["strangers_named"] or 0)
        rates = -gain, -summary["rank1"], summary["equal_error_rate"] or 0
        values = (self.values[name] for name in sorted(self.values))
        order = [(value, "") if isinstance(value, Real) else (0, str(value)) for value in values]
        return *(round(rate, 9) for rate in rates), order


def check_sweepable(name: str) -> None:
    if name not in SWEEPABLE:
        names = ", ".join(sorted(SWEEPABLE))
        raise OptionError(f"cannot sweep {name}; these can be swept: {names}".replace("_", "-"))


def variants_of(
    options: dict[str, Any], sweep: Mapping[str, Sequence[Any]]
) -> tuple[list[Variant], tuple[str, ...]]:
    """Every combination that makes sense, and notices on the others."""
    for name in sweep:
        check_sweepable(name)
        if name in options or not sweep[name]:
            raise OptionError(f"cannot sweep {name}: it needs values, and no fixed one beside them")
    variants, refused = [], []
    for combination in product(*sweep.values()):
        values = dict(zip(sweep, combination, strict=True))
        chosen = {name: value for name, value in (options | values).items() if name != PER_PERSON}
        if "method" in sweep and chosen["method"] != EMBEDDING:
            chosen.pop("embedding", None)  # the network is one of the methods to compare
        try:
            settings = Settings.of(**chosen)
        except OptionError as error:
            refused.append(str(error))
        else:
            if "embedding" in values:
                values["embedding"] = settings.embedding and settings.embedding.path
            variants.append(Variant(values, settings))
        if len(variants) + len(refused) > MAX_VARIANTS:
            raise OptionError(f"the sweep is over the limit of {MAX_VARIANTS} combinations")
    if not variants:
        raise OptionError(refused[0])
    return variants, tuple(f"Left out of the sweep: {why}." for why in dict.fromkeys(refused))
