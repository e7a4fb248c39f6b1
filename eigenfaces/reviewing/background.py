"""The work behind the app: new suggestions after each answer, and handing names to the model."""

import time
from collections.abc import Callable
from threading import Event, Thread

from eigenfaces.core.errors import EigenfacesError
from eigenfaces.opening import take_answers
from eigenfaces.reviewing.collection import Collection
from eigenfaces.reviewing.suggestions import MOST_GROUPED, Adviser, Outlook

_TICK = 0.1  # seconds between looks for something to do
_QUIET = 2  # seconds without an answer before the model is refitted
_RETRY = 3  # seconds after a failure
_FIRST_ROUND = 1000  # faces


class Background:
    def __init__(self, collection: Collection) -> None:
        self.collection, self._adviser = collection, Adviser(collection)
        self.outlook = Outlook()
        self.taken = -1  # the collection's count of changes that the model has caught up with
        self.problems: dict[str, str] = {}
        self._stop, self._seen, self._since = Event(), -1, 0.0
        jobs = (self.suggest, self.hand_over, self.group_all)
        self._threads = [Thread(target=self._repeat, args=[job], daemon=True) for job in jobs]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def finish(self) -> None:
        """Stop, and give the model the answers that it still lacks."""
        self._stop.set()
        for thread in self._threads:
            thread.join()
        take_answers(self.collection.model)

    def _repeat(self, job: Callable[[], None]) -> None:
        pause = 0.0
        while not self._stop.wait(pause):
            try:
                job()
                self.problems.pop(job.__name__, None)
                pause = _TICK
            except Exception as error:  # the page shows it, as nobody else would hear of it here
                known = isinstance(error, EigenfacesError)
                self.problems[job.__name__], pause = str(error) if known else repr(error), _RETRY

    def suggest(self) -> None:
        self.collection.refresh()
        if self.outlook.changes == -1 and len(self.collection.spots) > 2 * _FIRST_ROUND:
            self.outlook = self._adviser.outlook(_FIRST_ROUND)._replace(changes=0)
        if self.outlook.changes != self.collection.changes:
            self.outlook = self._adviser.outlook()

    def group_all(self) -> None:
        """Once the first suggestions are out, if there are more faces than a round can group."""

        def unless_stopped(_done: int, _total: int) -> None:
            if self._stop.is_set():
                raise EigenfacesError("The review has ended.")

        large = len(self.collection.spots) > MOST_GROUPED
        if large and self._adviser.all_groups is None and self.outlook.changes > 0:
            self._adviser.group_all(unless_stopped)
            with self.collection.lock:
                self.collection.changes += 1  # so that the next round shows them

    def hand_over(self) -> None:
        changes = self.collection.changes
        if changes != self._seen:
            self._seen, self._since = changes, time.monotonic()
        if changes != self.taken and time.monotonic() - self._since > _QUIET:
            take_answers(self.collection.model)
            self.taken = changes
