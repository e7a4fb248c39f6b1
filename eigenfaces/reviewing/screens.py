"""What each screen of the app shows, as JSON."""

import os
from collections import Counter
from typing import Any

from eigenfaces.reviewing.collection import Collection
from eigenfaces.reviewing.suggestions import Outlook

_COVER = 8  # faces on a group's card
_MOST_GROUPS = 200


class Screens:
    """One moment's view. Hold the collection's lock while it is used."""

    def __init__(self, collection: Collection, outlook: Outlook) -> None:
        self._collection, self._outlook = collection, outlook

    def tile(self, face: int) -> dict[str, Any]:
        collection = self._collection
        person, mark = collection.state(face)
        suggestion = self._outlook.suggested.get(face)
        return {
            "id": face,
            "photo": collection.photo_of.get(collection.spots[face].digest),
            "person": person,
            "ignored": mark.ignored,
            "rejected": sorted(mark.rejected),
            "likely": bool(suggestion and suggestion.likely),
        }

    def people(self) -> dict[str, Any]:
        waiting, likeness = Counter(self._suggested().values()), self._outlook.likeness
        cards = [
            {
                "name": name,
                "confirmed": len(own),
                "suggested": waiting[name],
                "cover": max(own, key=lambda face: likeness.get(face, 0)),
            }
            for name, own in self._collection.people().items()
        ]
        return {"people": sorted(cards, key=lambda card: str(card["name"]).casefold())}

    def person(self, name: str) -> dict[str, Any]:
        own, outlook = self._collection.people().get(name, []), self._outlook
        suggested = [face for face, person in self._suggested().items() if person == name]
        return {
            "suggested": self._tiles(
                sorted(suggested, key=lambda face: -outlook.suggested[face].evidence)
            ),
            "confirmed": self._tiles(sorted(own, key=lambda face: -outlook.likeness.get(face, 0))),
        }

    def groups(self) -> dict[str, Any]:
        cards = [{"size": len(group), "cover": group[:_COVER]} for group in self._groups()]
        return {
            "groups": cards[:_MOST_GROUPS],
            "more": len(cards[_MOST_GROUPS:]),
            "others": len(self._others()),
        }

    def group(self, member: int) -> dict[str, Any]:
        own = next((group for group in self._outlook.groups if member in group), [member])
        return {
            "faces": self._tiles([face for face in own if face == member or self._is_open(face)])
        }

    def others(self) -> dict[str, Any]:
        return {"faces": self._tiles(self._others())}

    def ignored(self) -> dict[str, Any]:
        return {
            "faces": self._tiles(
                [n for n, state in self._collection.states.items() if state.mark.ignored]
            )
        }

    def photo(self, number: int) -> dict[str, Any]:
        path, digest = self._collection.photos[number]
        own = {
            n: spot.box
            for n, spot in self._collection.spots.items()
            if spot.digest == digest and spot.box
        }
        return {
            "name": os.path.basename(path),
            "faces": [self.tile(n) | {"box": box} for n, box in own.items()],
        }

    def _tiles(self, faces: list[int]) -> list[dict[str, Any]]:
        return [self.tile(face) for face in faces if face in self._collection.spots]

    def _is_open(self, face: int) -> bool:
        person, mark = self._collection.state(face)
        return face in self._collection.spots and not person and not mark.ignored

    def _suggested(self) -> dict[int, str]:
        """The outlook may be older than the last answers, which always count."""
        return {
            face: person
            for face, (person, *_) in self._outlook.suggested.items()
            if self._is_open(face) and person not in self._collection.state(face).mark.rejected
        }

    def _groups(self) -> list[list[int]]:
        groups = (list(filter(self._is_open, group)) for group in self._outlook.groups)
        return [group for group in groups if len(group) > 1]

    def _others(self) -> list[int]:
        """The unnamed faces that are in no group, and that are nobody's likely suggestion."""
        shown = {face for group in self._groups() for face in group}
        shown |= {face for face in self._suggested() if self._outlook.suggested[face].likely}
        return [
            face for face in self._collection.spots if face not in shown and self._is_open(face)
        ]
