"""People's names. Every folder, list, tag, command and request passes its text through here."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from eigenfaces.core.errors import OptionError

# Marks without a shape that come along with pasted text. Joiners are not among them: they spell.
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")


def as_name(text: str) -> str:
    """One spelling for texts that look the same: macOS decomposes accents, and spaces vary."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split()) or text


def folded(text: str) -> str:
    """Equal for texts that differ only in case, or in the width or ligatures of their letters."""
    return unicodedata.normalize("NFKC", as_name(text)).casefold()


def twin_of(name: str, people: Iterable[str]) -> str | None:
    """The first of these people whose name is this one in another case."""
    key = folded(name)
    return next((person for person in people if person != name and folded(person) == key), None)


def typed_name(text: object, people: Collection[str] = ()) -> str:
    """A name that a user typed: that of one of these people, or clearly another."""
    if not isinstance(text, str) or not _INVISIBLE.sub("", text).strip():
        raise OptionError(f"the name must be text that is not empty, not {text!r}")
    name = as_name(text)
    if name not in people and (twin := twin_of(name, people)):
        raise OptionError(
            f"the model already has {twin!r}; spell it the same, or choose a name that differs "
            f"from it more than {name!r} does"
        )
    return name
