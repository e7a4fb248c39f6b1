"""The faces under review and the answers about them. An answer is on the disk before it counts.

Names live in the model. An answer waits in the index until the model has taken it, so the truth
is the model with the waiting answers laid over it.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from eigenfaces.arrays import packed
from eigenfaces.core.errors import ModelError, OptionError, PhotoError
from eigenfaces.core.faces import Cuts, Entry, Face, FaceSet, LabeledFace
from eigenfaces.core.geometry import SAME_PLACE, Box, overlap
from eigenfaces.core.recipe import Recipe
from eigenfaces.editing import with_answers
from eigenfaces.features.describer import Describer
from eigenfaces.labeling import held_as
from eigenfaces.loader import Loaded
from eigenfaces.settings import Settings
from eigenfaces.storage import index, schema, store
from eigenfaces.storage.index import Index, Mark
from eigenfaces.storage.places import index_of


class Spot(NamedTuple):
    """Where a face is."""

    digest: str
    box: Box | None


class State(NamedTuple):
    person: str | None = None
    mark: Mark = Mark()


class Step(NamedTuple):
    """One answer, with what is needed to take it back."""

    number: int
    label: str
    before: dict[int, State]
    drawn: int | None = None  # a face that it added


class Collection:
    """A face has its number in the index, or a negative one if only the model has it."""

    def __init__(
        self,
        model: Path,
        photos: Mapping[int, tuple[str, str]],
        settings: Settings,
        recipe: Recipe,
        describer: Describer,
    ) -> None:
        """`describer` is the one whose rows the index holds."""
        self.describer = describer
        self.model, self.index, self.settings, self.recipe = (
            model,
            index_of(model),
            settings,
            recipe,
        )
        self.photos = photos  # each number's path and digest
        self.photo_of = {
            digest: number for number, (_, digest) in sorted(photos.items(), reverse=True)
        }
        self.lock = RLock()
        self.spots: dict[int, Spot] = {}
        self.states: dict[int, State] = {}
        self.held: dict[int, LabeledFace] = {}  # as the model has or had them
        self.steps: list[Step] = []
        self.changes = 0  # counts up whenever any state does
        self._outside: dict[object, int] = {}  # the numbers of faces that only the model has
        self._seen: object = None  # the model's file as it was last read
        self.refresh()

    def state(self, face: int) -> State:
        return self.states.get(face) or State()

    def people(self) -> dict[str, list[int]]:
        people = defaultdict(list)
        with self.lock:
            for face, state in self.states.items():
                if state.person and face in self.spots:
                    people[state.person].append(face)
        return dict(people)

    def answer(self, states: Mapping[int, State], label: str) -> None:
        """Save these states as one step. If that changes nothing, it is no step."""
        with self.lock:
            before = {
                face: self.state(face) for face, new in states.items() if new != self.state(face)
            }
            if before:
                self._save({face: states[face] for face in before})
                self.steps.append(Step(self.changes, label, before))

    def undo(self, number: int) -> list[int]:
        """Take back the last step, if it has this number. Returns its faces."""
        with self.lock:
            if not self.steps or self.steps[-1].number != number:
                return []
            step = self.steps[-1]
            self._save({face: state for face, state in step.before.items() if face in self.spots})
            if step.drawn is not None:
                with index.opened(self.index) as stored:
                    stored.db.execute("DELETE FROM faces WHERE id = ?", (step.drawn,))
                self.spots.pop(step.drawn, None)
            return list(self.steps.pop().before)

    def add(self, digest: str, face: Face) -> int:
        """Add a face that the search missed, unless one is at its place."""
        described = self.describer.describe(Cuts.of([face], self.recipe.frame))
        with self.lock:
            for number, spot in self.spots.items():
                if spot.digest == digest and spot.box and overlap(spot.box, face.box) > SAME_PLACE:
                    return number
            with index.opened(self.index) as stored:
                row, vagueness = packed(described.rows)[0], float(described.vagueness[0])
                number = stored.add_face(digest, face, row, vagueness, drawn=True)
            self.spots[number], self.changes = Spot(digest, face.box), self.changes + 1
            self.steps.append(Step(self.changes, "Drew a box", {}, number))
            return number

    def refresh(self) -> None:
        """Read the model and the index again, if the model's file has changed."""
        while (stamp := _stamp(self.model)) != self._seen:
            faces = None
            if stamp:
                with store.reading(self.model) as contents:
                    settings, recipe, faces = schema.decode_source(contents)
                if not (recipe.cuts_like(self.recipe) and settings.same_network(self.settings)):
                    raise ModelError("The model was trained anew. Start the review again.")
            with self.lock, index.opened(self.index) as stored:
                waiting = [answer.face for answer in stored.waiting()]
                if stamp == _stamp(self.model):  # or else answers may have left the index meanwhile
                    self._read(stored, with_answers(faces.items() if faces else [], waiting))
                    self._seen = stamp

    def _read(self, stored: Index, named: list[LabeledFace]) -> None:
        spots = {
            n: Spot(digest, box) for n, digest, box in stored.places() if digest in self.photo_of
        }
        in_photo = defaultdict(list)
        for n, spot in spots.items():
            in_photo[spot.digest].append(n)

        def at(digest: str, box: Box) -> int | None:
            near = ((overlap(spots[n].box or box, box), n) for n in in_photo.get(digest, ()))
            best, number = max(near, default=(0, None))
            return number if best > SAME_PLACE else None

        states: dict[int, State] = {}
        for face in named:
            entry = face.entry
            number = (
                at(entry.digest, entry.box) if entry.box else self._by_looks(stored, face, in_photo)
            )
            if number is None or number in states:
                key = entry.digest, entry.box or face.pixels.tobytes(), number and entry.person
                number = self._outside.setdefault(key, -1 - len(self._outside))
                spots[number] = Spot(entry.digest, entry.box)
            states[number], self.held[number] = State(entry.person), face
        # A face that an answer here took out of the model stays on view, so that it can be undone.
        spots |= {n: spot for n, spot in self.spots.items() if n < 0 and not self.state(n).person}
        outside = {spot: number for number, spot in spots.items() if number < 0}
        for digest, box, mark in stored.marks():
            if number := at(digest, box) or outside.get(Spot(digest, box)):
                person = states.get(number, State()).person
                states[number] = State(person, mark._replace(ignored=mark.ignored and not person))
        if self.people().keys() - {state.person for state in states.values()}:
            self.steps.clear()  # somebody was forgotten or renamed, and must not come back
        if spots != self.spots or states != {n: s for n, s in self.states.items() if s != State()}:
            self.changes += 1
        self.spots, self.states = spots, states
        self.held = {number: face for number, face in self.held.items() if number in spots}

    def _by_looks(
        self, stored: Index, face: LabeledFace, in_photo: Mapping[str, list[int]]
    ) -> int | None:
        """For a face of format 1, which has no box."""
        numbers = in_photo.get(face.entry.digest, [])
        found = [stored.faces("id = ?", number, self.recipe)[0] for number in numbers]
        held = held_as(Loaded(None, found, face.entry.digest), FaceSet.of([face]))
        return next(
            (number for number, indices in zip(numbers, held, strict=True) if indices), None
        )

    def _save(self, states: Mapping[int, State]) -> None:
        with index.opened(self.index) as stored:
            named = [
                self._labeled(stored, face, state.person or "")
                for face, state in states.items()
                if state.person != self.state(face).person
            ]
            stored.add_waiting(named, self.settings, self.recipe)
            for face, state in states.items():
                digest, box = self.spots[face]
                if box and state.mark != self.state(face).mark:
                    stored.set_mark(digest, box, state.mark)
        self.states.update(states)
        self.changes += 1

    def _labeled(self, stored: Index, number: int, person: str) -> LabeledFace:
        if held := self.held.get(number):
            return held._replace(entry=held.entry._replace(person=person, added_later=True))
        digest = self.spots[number].digest
        for face in stored.faces("id = ?", number, self.recipe):
            entry = Entry(
                person, self.photos[self.photo_of[digest]][0], digest, True, face.box, face.pose
            )
            return LabeledFace(entry, face.pixels, face.vector)
        raise PhotoError("That face is no longer in the index. Reload the page")

    def known(self, faces: Iterable[int]) -> list[int]:
        """These faces, if the collection has them all."""
        numbers = list(faces)
        if not all(type(face) is int and face in self.spots for face in numbers):
            raise OptionError("That face is no longer there. Reload the page")
        return numbers


def _stamp(path: Path) -> tuple[int, ...]:
    """Empty if there is no model yet."""
    if not path.is_file() or not (status := os.stat(path)).st_size:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns
