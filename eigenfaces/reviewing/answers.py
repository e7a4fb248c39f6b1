"""What each kind of answer does to the states of faces."""

import unicodedata
from collections.abc import Collection as Names
from difflib import get_close_matches

from eigenfaces.core.errors import OptionError
from eigenfaces.core.names import typed_name
from eigenfaces.reviewing.collection import Collection, State
from eigenfaces.storage.index import Mark

LONGEST_NAME = 200
_NO_NAMES = {"unknown", "notsure", "unsure", "dontknow", "nobody", "none", "no", "yes", "stranger"}
_NO_NAMES |= {"skip", "ignore", "other", "someone", "na", ""}


def entered_name(text: str) -> str:
    """As `typed_name`, within the app's limits."""
    name = typed_name(text)
    if len(name) > LONGEST_NAME or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise OptionError(f"A name needs from 1 to {LONGEST_NAME} characters of plain text")
    return name


def question_about(name: str, people: Names[str]) -> dict[str, str] | None:
    """What to ask before a new person gets this name, if it may be a slip."""
    if name in people:
        return None
    known = {_bare(person): person for person in people}
    if _bare(name) in _NO_NAMES:
        return {"question": f"“{name}” would become a person. To set faces aside, use Ignore."}
    for twin in get_close_matches(_bare(name), known, 1, 0.8):
        return {
            "question": f"There is already “{known[twin]}”. Is “{name}” somebody else?",
            "twin": known[twin],
        }
    return None


def give(collection: Collection, kind: str, faces: list[int], name: str) -> None:
    """`kind` is "name", "reject" (they are not `name`), "ignore" or "reset"."""

    def changed(old: State) -> State:
        rejected = old.mark.rejected
        if kind == "name":
            return State(name, Mark(False, rejected - {name}))
        if kind == "reject":
            person = None if old.person == name else old.person
            return State(person, old.mark._replace(rejected=rejected | {name}))
        return State(None, Mark(kind == "ignore", rejected))

    some = f"{len(faces)} face{'s' * (len(faces) != 1)}"
    labels = {
        "name": f"Named {some} {name}",
        "reject": f"Rejected {some} as {name}",
        "ignore": f"Ignored {some}",
        "reset": f"Brought back {some}",
    }
    if kind not in labels:
        raise OptionError(f"{kind!r} is no kind of answer")
    collection.answer({face: changed(collection.state(face)) for face in faces}, labels[kind])


def rename(collection: Collection, old: str, new: str) -> None:
    """Into a name that exists, this merges two people."""
    merging, states = new in collection.people(), {}
    for face in collection.spots:
        person, (ignored, rejected) = collection.state(face)
        if person == old or old in rejected:
            person = new if person == old else person
            rejected = frozenset(new if name == old else name for name in rejected) - {person}
            states[face] = State(person, Mark(ignored, rejected))
    collection.answer(states, f"Merged {old} into {new}" if merging else f"Renamed {old} to {new}")


def _bare(name: str) -> str:
    """Without case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))
