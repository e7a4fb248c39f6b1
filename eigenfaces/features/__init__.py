"""The ways to describe faces. Each is a module with a DESCRIBER, and a line in METHODS.

A user's face network is no line here: `embedding.Embedding` is made from its file.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eigenfaces.features.describer import Describer

METHODS = {
    "robust": "eigenfaces.features.texture",
    "classic": "eigenfaces.features.pixels",
}
EMBEDDING = "embedding"  # the method of a face network


@cache
def describer_of(method: str) -> "Describer":
    describer: Describer = import_module(METHODS[method]).DESCRIBER
    return describer
