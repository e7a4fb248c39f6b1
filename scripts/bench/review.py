"""The review app: how many clicks a collection takes, and how it copes with a large one."""

import json
import os
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

from playwright.sync_api import Page, sync_playwright

import eigenfaces
from bench import finding, scale, speed, tools
from eigenfaces.core.faces import Face
from eigenfaces.evaluation.splits import read_splits
from eigenfaces.storage import index
from eigenfaces.storage.places import index_of


@contextmanager
def running(*arguments: object) -> Iterator[tuple[str, int]]:
    """The app's address, and the command's process number."""
    line = [tools.COMMAND, "review", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield process.stdout.readline().strip(), process.pid
        finally:
            process.terminate()


class Sorter:
    """A user who knows who each face is, and counts every click and typed name."""

    def __init__(self, page: Page, truth: dict[int, str]) -> None:
        self.page, self.truth, self.actions = page, truth, 0

    def click(self, selector: str, **options: object) -> None:
        self.page.click(selector, **options)
        self.actions += 1

    def visit(self, selector: str) -> None:
        self.page.evaluate("document.getElementById('screen').ariaBusy = 'true'")
        self.click(selector)
        self.page.wait_for_selector("#screen[aria-busy=false]")

    def shown(self, selector: str) -> list[int]:
        return self.page.eval_on_selector_all(
            selector, "all => all.map(one => Number(one.dataset.face))"
        )

    def name_groups(self, people: set[str]) -> None:
        while people:
            self.visit("nav a:text('Unnamed')")
            links = self.page.eval_on_selector_all(
                ".card[href^='#group/']", "all => all.map(a => a.hash)"
            )
            link = next(link for link in links if self.truth.get(int(link.split("/")[1])) in people)
            self.visit(f".card[href='{link}']")
            faces = self.shown(".tile")
            person = self.truth[faces[0]]
            for face in (face for face in faces if self.truth.get(face) != person):
                self.click(f"[data-face='{face}']")
            self.click("#name")
            self.page.keyboard.type(f"{person}\n")
            self.actions += 1
            self.page.wait_for_selector(".confirmed")
            people = people - {person}

    def confirm(self, person: str) -> None:
        """Select from the first suggestion as far as it pays, less the wrong ones."""
        self.visit("nav a:text('People')")
        self.visit(f".card:has(b:text-is('{person}'))")
        faces, gain, best = self.shown(".suggested"), 0, (0, 0)
        for length, face in enumerate(faces, 1):
            gain += 1 if self.truth.get(face) == person else -1
            best = max(best, (gain, length))
        if chosen := faces[: best[1]]:
            self.click(f"[data-face='{chosen[0]}']")
            self.click(f"[data-face='{chosen[-1]}']", modifiers=["Shift"])
            for face in (face for face in chosen if self.truth.get(face) != person):
                self.click(f"[data-face='{face}']")
            self.click("#confirm")
            self.page.wait_for_selector("#selected:text-is('0 selected')")


def clicks(data: Path, work: Path, network: Path | None) -> None:
    labeled, (split,) = read_splits(tools.PROTOCOLS / "lfw-many-all.csv", data)
    subjects = {Path(labeled[i].photo).name: labeled[i].person for i in split.train + split.probe}
    (work / "pile").mkdir()
    for photo in labeled:
        shutil.copy(photo.photo, work / "pile")
    tools.print_header(["Method", "Clicks and typed names", "Subjects confirmed", "Wrong"])
    for method, options in {
        "default": [],
        **({"embedding": ["--embedding", network]} if network else {}),
    }.items():
        model = work / method
        with (
            running(work / "pile", "--model", model, *options) as (address, _),
            sync_playwright() as playwright,
        ):
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(address)
            page.wait_for_selector(".card")
            sorter = Sorter(page, _truth(model, subjects))
            sorter.name_groups(set(subjects.values()))
            for person in sorted(set(subjects.values())):
                sorter.confirm(person)
        entries = eigenfaces.load(model).faces.entries
        right = Counter(
            _subject(subjects, entry.photo, entry.box) == entry.person for entry in entries
        )
        tools.print_row(
            [
                method,
                sorter.actions,
                f"{right[True] / len(subjects):.1%} of {len(subjects):,}",
                right[False],
            ]
        )


def large(data: Path, work: Path) -> None:
    """Shifted and turned copies fill up the sets, so this measures cost only."""
    tools.print_header(["Job", "Cost"])
    scale.filled_up(sorted(data.glob("orl/*/*.pgm")), 50_400, 1, work / "crops")
    with running(work / "crops", "--model", work / "large") as (address, process):
        start = time.perf_counter()
        while _call(address, "groups")["others"] > 40_000:  # at first, only a few thousand are
            time.sleep(1)
        cost = f"{time.perf_counter() - start:.0f} s, {_peak(process)}"
        tools.print_row(["`review` of 50,000 indexed faces: all of them are grouped", cost])
    start = time.perf_counter()
    with running(work / "crops", "--model", work / "large") as (address, process):
        while not (groups := _call(address, "groups")["groups"]):
            time.sleep(0.02)
        urlopen(f"{address}face/{groups[0]['cover'][0]}").read()
        tools.print_row(
            [
                "The first faces are served",
                f"{time.perf_counter() - start:.1f} s",
            ]
        )
        waits = []
        for number, group in enumerate(groups[:20]):
            start = time.perf_counter()
            _call(
                address, "answer", kind="name", faces=group["cover"], name=f"p{number}", sure=True
            )
            waits.append(time.perf_counter() - start)
            time.sleep(0.7)
        tools.print_row(
            [
                "An answer is saved: median and slowest of 20",
                f"{sorted(waits)[10]:.3f} s, {max(waits):.3f} s",
            ]
        )
        tools.print_row(["Its peak memory", _peak(process)])

    lfw = sorted(data.glob("lfw/lfw/*/*.jpg"))
    photos = [photo for photo, _ in scale.filled_up(lfw, 10_000, 1, work / "whole")]
    model = ["--model", str(work / "small")]
    tools.output_of([tools.COMMAND, "train", str(data / "caltech"), *model])
    line = [tools.COMMAND, "identify", *model, *map(str, photos)]
    plain = speed.measure(line)
    with running(*photos, *model):
        pass
    tools.print_row(
        [
            "`identify` on 10,000 whole photos, without and with the index",
            f"{plain.seconds:.1f} s, {speed.measure(line).seconds:.1f} s",
        ]
    )


def _peak(process: int) -> str:
    kilobytes = Path(f"/proc/{process}/status").read_text().split("VmHWM:")[1].split()[0]
    return f"{int(kilobytes) / 1000:.0f} MB"


def _call(address: str, path: str, **body: object) -> dict:
    data = json.dumps(body).encode() if body else None
    return json.load(
        urlopen(Request(f"{address}api/{path}", data, {"Content-Type": "application/json"}))
    )


def _truth(model: Path, subjects: dict[str, str]) -> dict[int, str]:
    """The known people by their faces' numbers. LFW's subject is the face in the middle."""
    with index.opened(index_of(model)) as stored:
        rows = stored.db.execute("SELECT faces.id, path, box FROM faces JOIN photos USING (digest)")
        named = {
            n: _subject(subjects, os.fsdecode(path), index.box_of(box)) for n, path, box in rows
        }
    return {number: person for number, person in named.items() if person}


def _subject(subjects: dict[str, str], path: str, box: tuple) -> str | None:
    central = finding.matched([finding.LFW_SUBJECT], [Face(None, box, None)])
    return subjects.get(Path(path).name) if central else None
