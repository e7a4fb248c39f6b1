"""The review app's answers, index and guards, through its requests."""

import os
import shutil
import sqlite3
from pathlib import Path

import pytest
from networks import build
from support import ROOT, STRANGERS, face, folders, photo, pile, put, scene

import eigenfaces
from eigenfaces import loader, scanning
from eigenfaces.opening import take_answers
from eigenfaces.reviewing.app import make_app
from eigenfaces.reviewing.background import Background
from eigenfaces.reviewing.session import open_collection

MODEL, INDEX = Path("model.eigenfaces"), Path("model.eigenfaces.index")
HOST = "http://127.0.0.1:8123"


class Review:
    """The app without its threads: each look works the suggestions out first."""

    def __init__(self, photos="pile", **options):
        self.collection, self.notes = open_collection(photos, MODEL, **options)
        self.work = Background(self.collection)
        self.client = make_app(self.work, "KEY", 8123, "TICKET").test_client()

    def get(self, path, **more):
        self.work.suggest()
        return self.client.get(f"/KEY/{path}", base_url=HOST, **more)

    def post(self, path, **body):
        return self.client.post(f"/KEY/api/{path}", base_url=HOST, json=body)

    def faces(self, *stems):
        """The numbers of the faces whose file names start so."""
        paths = {digest: Path(path).name for path, digest in self.collection.photos.values()}
        return [
            n
            for n, spot in self.collection.spots.items()
            if paths.get(spot.digest, "").startswith(stems)
        ]

    def answer(self, kind, faces, name="", **more):
        return self.post("answer", kind=kind, faces=faces, name=name, **more).json

    def suggested(self, name):
        return {
            tile["id"]
            for tile in self.get("api/person", query_string={"name": name}).json["suggested"]
        }

    def undo(self):
        self.post("undo", step=self.get("api/status").json["undo"]["step"])


@pytest.fixture
def review():
    pile("pile", ["s5", "s6", "s10"], range(1, 6))
    put("pile/stranger.png", STRANGERS[0])
    return Review()


def people():
    take_answers(MODEL)
    return eigenfaces.load(MODEL).people if MODEL.exists() else {}


@pytest.fixture
def reads(monkeypatch):
    files, read = [], loader.try_read
    monkeypatch.setattr(
        loader, "try_read", lambda photo: files.append(Path(photo).name) or read(photo)
    )
    return files


def test_from_groups_to_a_model(review, run_json):
    groups = review.get("api/groups").json
    assert [group["size"] for group in groups["groups"]] == [5, 5, 5]
    assert groups["others"] == 1
    review.answer("name", review.faces("s5_1", "s5_2"), "Ann")
    assert review.suggested("Ann") >= set(review.faces("s5_3", "s5_4", "s5_5"))
    assert run_json("identify", photo("s5", 9))[0]["person"] == "Ann"
    assert INDEX.stat().st_mode & 0o777 == MODEL.stat().st_mode & 0o777


def test_rejected_and_ignored_faces_never_come_back(review, run):
    review.answer("name", review.faces("s5_1", "s5_2"), "Ann")
    review.answer("reject", review.faces("s5_3"), "Ann")
    review.answer("ignore", review.faces("s5_4"))
    run("rename", "Ann", "Bea")
    again = Review()
    assert again.suggested("Bea") & set(again.faces("s5_")) == set(again.faces("s5_5"))
    assert [tile["id"] for tile in again.get("api/ignored").json["faces"]] == again.faces("s5_4")


def test_every_step_can_be_undone_also_after_the_model_took_it(review):
    review.answer("name", review.faces("s5_"), "Ann")
    review.answer("name", review.faces("s6_"), "Bob")
    review.answer("reject", review.faces("s6_1"), "Bob")
    review.answer("ignore", review.faces("s5_1"))
    assert review.post("rename", old="Bob", name="Ann").json["yes"] == "Merge"
    review.post("rename", old="Bob", name="Ann", sure=True)
    history = [
        {"Ann": 8},
        {"Ann": 4, "Bob": 4},
        {"Ann": 5, "Bob": 4},
        {"Ann": 5, "Bob": 5},
        {"Ann": 5},
    ]
    for expected in history:
        assert people() == expected
        review.undo()
    assert people() == {}


def test_an_undo_counts_once(review):
    review.answer("name", review.faces("s5_"), "Ann")
    step = review.answer("name", review.faces("s6_"), "Bob")["status"]["undo"]["step"]
    for _ in range(2):
        review.post("undo", step=step)
    assert people() == {"Ann": 5}


@pytest.mark.parametrize("name", ["ann", "Anne", "Änn", "unknown", "Not sure", "?"])
def test_a_doubtful_name_asks_first(name, review):
    review.answer("name", review.faces("s5_1"), "Ann")
    assert "question" in review.answer("name", review.faces("s6_1"), name)
    assert people() == {"Ann": 1}
    review.answer("name", review.faces("s6_1"), name, sure=True)
    assert people() == {"Ann": 1, name: 1}


def test_other_commands_and_the_review_lose_nothing_of_each_other(run):
    run("train", folders("faces", {"Old": "s11", "Gone": "s12"}))
    review = Review(pile("pile", ["s5", "s6", "s11"], (4, 5)))
    review.answer("name", review.faces("s5_"), "Ann")
    run("enroll", "New", STRANGERS[0])
    review.answer("name", review.faces("s6_"), "Bob")
    run("forget", "Gone")
    assert review.suggested("Old") == set(review.faces("s11_"))
    review.post("rename", old="Old", name="Cy")
    assert people() == {"Ann": 2, "Bob": 2, "Cy": 3, "New": 1}
    assert {card["name"] for card in review.get("api/people").json["people"]} == set(people())
    review.undo()
    assert people()["Old"] == 3


def test_an_answer_survives_training_anew_in_another_way(run):
    run("train", folders("faces", {"a": "s11", "b": "s12"}))
    review = Review(pile("pile", ["s5"], (1, 2)))
    review.answer("name", review.faces("s5_"), "Ann")
    run("train", "faces", "--embedding", build("net.onnx"))
    assert people() == {"a": 3, "b": 3, "Ann": 2}


@pytest.mark.parametrize("options", [{"method": "classic"}, {"embedding": "net.onnx"}])
def test_it_suggests_with_any_method(options):
    build("net.onnx")
    eigenfaces.train(folders("faces", {"a": "s5", "b": "s6"}), **options).save(MODEL)
    review = Review(pile("pile", ["s5", "s6"], (4, 5)))
    assert review.suggested("a") == set(review.faces("s5_"))
    review.answer("name", review.faces("s5_"), "a")
    assert people() == {"a": 5, "b": 3}


def test_faces_of_format_1_can_be_corrected():
    shutil.copy(ROOT / "tests/models/format-1-robust-whole.eigenfaces", MODEL)
    review = Review(put("pile/pair.jpg", ROOT / "tests/models/photos/s10-s11.jpg"))
    first, second = review.faces("pair")
    assert [review.collection.state(n).person for n in (first, second)] == ["Zoë", "Doe, Jane"]
    review.answer("name", [second], "s5")
    assert people() == {"Zoë": 1, "s5": 3, "s6": 2}


def test_forget_erases_the_person_from_the_index(review, run):
    review.answer("name", review.faces("s6_"), "Bob")
    review.answer("name", review.faces("s5_"), "Annabelle")
    review.answer("reject", review.faces("s10_1"), "Annabelle")
    jpeg = review.get(f"face/{review.faces('s5_1')[0]}").data
    crop = loader.load_batch([photo("s5", 1)], review.collection.recipe)[0].faces[0].pixels
    traces = [b"Annabelle", b"s5_1.png", jpeg[700:760], crop.tobytes()[2000:2040]]
    assert all(trace in INDEX.read_bytes() for trace in traces)
    run("forget", "Annabelle")
    assert not any(
        trace in path.read_bytes() for trace in traces for path in Path().glob("*model*")
    )
    assert review.get("api/status").json["undo"] is None


def test_only_new_and_changed_photos_are_read_again(review, reads):
    review.answer("ignore", review.faces("s6_1"))
    os.renames("pile/s6_1.png", "pile/moved/kept.png")
    put("pile/s5_1.png", photo("s5", 9))
    put("pile/new.png", photo("s5", 10))
    again = Review()
    assert sorted(reads) == ["new.png", "s5_1.png"]
    assert [tile["id"] for tile in again.get("api/ignored").json["faces"]] == again.faces("kept")


def test_an_interrupted_scan_goes_on(reads, monkeypatch):
    def stop(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(scanning, "BATCH", 2)
    with pytest.raises(KeyboardInterrupt):
        Review(pile("pile", ["s5", "s6"], range(1, 9)), progress=stop)
    reads.clear()
    assert len(Review().collection.spots) == 16
    assert len(reads) < 8


def test_identify_and_cluster_use_the_index_and_need_none(review, reads, run):
    review.answer("name", review.faces("s5_1", "s5_2"), "Ann")
    lines = [[command, "pile", "--format", "json"] for command in ("identify", "cluster")]
    indexed = [run(*line).stdout for line in lines]
    assert not reads
    INDEX.unlink()
    assert [run(*line).stdout for line in lines] == indexed
    assert Review().collection.people().keys() == {"Ann"}


def test_a_drawn_face_gets_its_name_in_identify(run_json):
    put(
        "pile/far.png",
        scene((face("s6", 1), 200, 300), (face("s5", 1), 1400, 900), size=(2000, 1500), zoom=1),
    )
    review = Review(min_face=400)
    (number,) = review.collection.photos
    for _ in range(2):
        (tile,) = review.post(f"photo/{number}", box=[0.68, 0.575, 0.72, 0.635]).json["faces"]
    assert len(review.collection.spots) == 1
    review.answer("name", [tile["id"]], "Ann")
    assert [
        row["person"] for row in run_json("identify", "pile", photo("s5", 2), "--min-face", 400)
    ] == ["Ann"] * 2
    review.undo()
    review.undo()
    assert not review.collection.spots


def test_a_failed_save_is_an_error_and_changes_nothing(review):
    with sqlite3.connect(INDEX) as db:
        db.execute(
            "CREATE TRIGGER no BEFORE INSERT ON waiting BEGIN SELECT raise(FAIL, 'full'); END"
        )
    reply = review.post("answer", kind="name", faces=review.faces("s5_"), name="Ann")
    assert (reply.status_code, review.get("api/status").json["names"]) == (500, [])


def test_a_file_in_the_place_of_the_index_is_left_alone(run):
    INDEX.write_text("my own notes, which are long enough to have a header" * 9)
    assert "Move it away" in run("review", pile("pile", ["s5"], [1]), code=1).stderr
    assert INDEX.read_text().startswith("my own")


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/api/people", {}),
        ("/KEX/api/people", {}),
        ("/KÉY/face/1", {}),
        ("/KEY/api/people", {"Host": "photos.example:8123"}),
        ("/KEY/api/people", {"Host": "127.0.0.1:8124"}),
        ("/KEY/face/1", {"Origin": "http://127.0.0.1:8124"}),
        ("/KEY/face/1", {"Origin": "null"}),
    ],
)
def test_nobody_else_gets_in(path, headers, review):
    assert review.client.get(path, base_url=HOST, headers=headers).status_code == 403


def test_another_site_cannot_answer(review):
    body = {"kind": "ignore", "faces": review.faces("s5_")}
    tries = [{"json": body, "headers": {"Origin": "https://site.example"}}, {"data": body}]
    codes = [
        review.client.post("/KEY/api/answer", base_url=HOST, **way).status_code for way in tries
    ]
    assert codes == [403, 415]
    assert not review.collection.steps


def test_the_ticket_works_once(review):
    first, second = (review.client.get("/TICKET", base_url=HOST) for _ in range(2))
    assert (first.location, second.status_code) == ("/KEY/", 403)


def test_files_are_served_only_by_a_photos_number(review):
    other = Review(pile("other", ["s11"], [1]))
    (elsewhere,) = other.collection.photos
    for path in (
        "../model.eigenfaces",
        "%2e%2e%2fapp.py",
        "photo/pile/s5_1.png",
        f"photo/{elsewhere}",
        "face/999",
    ):
        assert review.get(path).status_code in (403, 404)
    assert review.get(f"photo/{min(review.collection.photos)}").mimetype == "image/jpeg"
    assert review.post("answer", name="x" * 3_000_000).status_code == 413
