import csv
import html
import json
import shlex
import shutil
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from PIL import Image, ImageOps
from scipy.optimize import brentq
from sklearn import metrics
from support import PEOPLE, SAMPLES, face, folders, gallery, photo, put, scene

import eigenfaces
from eigenfaces import Plan
from eigenfaces.evaluation import rates
from eigenfaces.evaluation.splits import draw
from eigenfaces.inputs import photos as reading
from eigenfaces.inputs.sources import Labeled
from eigenfaces.report import evaluation_charts

WEAK = ["--method", "classic", "--components", 3]  # makes enough mistakes to compare


def table(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("options", [[], WEAK])
def test_probes_give_what_train_and_identify_give(options, run, run_json):
    people = dict(zip(PEOPLE, PEOPLE, strict=True))
    folders("train", dict(list(people.items())[:8]), [1])
    folders("test", people, range(2, 11))
    put("test/s10/wall.png", Image.new("L", (92, 112)))
    run("train", "train", *options)
    rows = [(Path(row["file"]).parent.name, row) for row in run_json("identify", "test")]
    known = [(who, row) for who, row in rows if who in PEOPLE[:8]]
    summary = run_json("evaluate", "train", "--probes", "test", *options)
    assert (summary["probes"], summary["strangers"], summary["no_face"]) == (73, 18, 1)
    assert summary["rank1"] == np.mean([row["candidate"] == who for who, row in known])
    assert summary["matched"] == np.mean([row["person"] == who for who, row in known])


def test_shuffled_names_give_chance():
    files = [file for own in gallery(PEOPLE).values() for file in own]
    order = np.random.default_rng(1).permutation(80).reshape(10, 8)
    source = {str(n): [files[i] for i in own] for n, own in enumerate(order)}
    low, high = eigenfaces.evaluate(source, Plan(repeats=5)).summary["rank1_interval"]
    assert low < 0.1 < high < 0.3


def test_rates_equal_scikit_learn_on_the_saved_scores(run, run_json):
    summary = run_json("evaluate", SAMPLES, "--folds", 2, *WEAK, "--output", "out")
    scores, probes = table("out/scores.csv"), table("out/probes.csv")
    genuine, values = ([float(row[name]) for row in scores] for name in ("genuine", "score"))
    false, true, _ = metrics.roc_curve(genuine, values, drop_intermediate=False)
    assert summary["auc"] == pytest.approx(metrics.roc_auc_score(genuine, values))
    crossing = brentq(lambda x: 1 - x - np.interp(x, false, true), 0, 1)
    assert summary["equal_error_rate"] == pytest.approx(crossing)
    for point in summary["true_accepts"]:
        assert point["true_accept_rate"] == true[false <= point["false_accept_rate"]].max()
    truth, guess = ([row[name] for row in probes] for name in ("person", "candidate"))
    matrix = np.reshape(values, (80, 10))
    top = [metrics.top_k_accuracy_score(truth, matrix, k=k) for k in range(1, 10)]
    assert_allclose(summary["cmc"][:9], top)
    assert summary["rank1"] == metrics.accuracy_score(truth, guess) < 1
    precision, recall, _, _ = metrics.precision_recall_fscore_support(truth, guess, average=None)
    found = [(row["precision"], row["recall"]) for row in summary["per_person"]]
    assert_allclose(found, np.c_[precision, recall])
    confusion = np.array(summary["confusion"]["matrix"])[:, :-1]
    assert np.array_equal(confusion, metrics.confusion_matrix(truth, guess))

    assert json.loads(Path("out/summary.json").read_text())["versions"]["numpy"] == np.__version__
    assert {path.stem for path in Path("out").glob("*.png")} == {
        "cmc",
        "roc",
        "confusion",
        "mistakes",
    }
    again = run_json("evaluate", SAMPLES, "--splits", "out/splits.csv", *WEAK)
    assert again["cmc"] == summary["cmc"]


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=2))
def test_roc_with_ties_equals_scikit_learn(cases):
    scores, genuine = (np.array(part) for part in zip(*cases, (0, True), (1, False), strict=True))
    expected = metrics.roc_curve(genuine, scores, drop_intermediate=False)[:2]
    assert_allclose(rates.roc(scores.astype(float), genuine), expected)


def test_intervals_resample_people():
    people = np.repeat(range(10), 50)
    low, high = rates.share(people < 5, people, 0)[1]
    assert low <= 0.3 < 0.7 <= high  # by photo it would be 0.46 to 0.54
    assert rates.share(people >= 0, people, 0)[1][0] < 0.99


@given(
    st.lists(st.integers(1, 6), min_size=3, max_size=8),
    st.sampled_from([{}, {"train_per_person": 2}, {"folds": 3}, {"leave_one_out": True}]),
    st.sampled_from([0, 0.3]),
)
def test_splits_are_disjoint_and_complete(counts, way, strangers):
    counts = counts + [4] * len(counts)
    photos = [Labeled(str(p), f"{p}/{n}") for p, count in enumerate(counts) for n in range(count)]
    splits = draw(photos, Plan(**way, strangers=strangers))
    for split in splits:
        assert sorted(split.train + split.probe + split.stranger) == list(range(len(photos)))
        known, asked, others = ({photos[i].person for i in part} for part in split)
        assert asked <= known
        assert not others & known
        assert bool(others) == bool(strangers)
    assert max(Counter(index for split in splits for index in split.probe).values()) == 1


def test_seeds():
    def drawn(seed):
        return eigenfaces.evaluate(SAMPLES, Plan(seed=seed)).tables["splits"].rows()

    assert drawn(1) == drawn(1) != drawn(2)


def test_each_photo_is_read_once(monkeypatch):
    reads, read = [], reading.read
    monkeypatch.setattr(
        reading, "read", lambda photo, side: reads.append(photo) or read(photo, side)
    )
    eigenfaces.evaluate(SAMPLES, Plan(repeats=3), sweep={"method": ["classic", "robust"]})
    assert len(reads) == len(set(reads)) == 80


def test_galleries_may_cut_faces_to_different_sizes():
    result = eigenfaces.evaluate(SAMPLES, sweep={"size": [(56, 72), (40, 48)]})
    alone = [eigenfaces.evaluate(SAMPLES, size=size).summary for size in ((56, 72), (40, 48))]
    assert [row["matched"] for row in result.summary["sweep"]] == [s["matched"] for s in alone]


def test_duplicates_never_straddle_unannounced():
    def copies(image):
        return [image, image.resize((184, 224)), ImageOps.mirror(image)]

    source = {p: [*copies(face(p, 1)), face(p, 2)] for p in PEOPLE[:4]}
    result = eigenfaces.evaluate(source, Plan(leave_one_out=True))
    assert result.summary["probes"] == 4
    assert "left out" in result.notes.notices[0]
    same = eigenfaces.evaluate(gallery(PEOPLE[:3], [1]), probes=gallery(PEOPLE[:3], [1]))
    assert "flatter" in same.notes.notices[0]


def test_sweep(run, run_json):
    sweep = [
        "--method",
        "classic",
        "--sweep",
        "components=1,30",
        "--sweep",
        "distance=cosine,manhattan",
    ]
    summary = run_json("evaluate", SAMPLES, *sweep)
    (best,) = (row for row in summary["sweep"] if row["best_on_test_data"])
    assert len(summary["sweep"]) == 4
    assert best["rank1"] == summary["rank1"] == max(row["rank1"] for row in summary["sweep"])
    assert "chosen on the test data" in run("evaluate", SAMPLES, *sweep).stdout


@pytest.mark.parametrize(
    "options",
    [
        "--folds 3 --leave-one-out",
        "--probes x --repeats 2",
        "--strangers 1",
        "--sweep seed=1,2",
        "--sweep method=best",
        "--method classic --sweep method=robust",
        "--pairs x --folds 3",
        "--pairs x --components 3",
    ],
)
def test_usage_errors(options, run):
    assert "Error" in run("evaluate", SAMPLES, *options.split(), code=2).stderr


def test_output_never_lands_on_other_files(run):
    put("mine/splits.csv", photo("s5", 1))
    assert "other files" in run("evaluate", SAMPLES, "--output", "mine", code=1).stderr


def test_pairs(run, run_json):
    same = [f"{p}\t{n}\t{n + 1}" for p in PEOPLE for n in (1, 3, 5)]
    other = [f"{a}\t7\t{b}\t8" for a, b in combinations(PEOPLE, 2)][:30]
    Path("pairs.txt").write_text("\n".join(["30", *same, *other]))
    summary = run_json("evaluate", SAMPLES, "--pairs", "pairs.txt", "--output", "out")
    rows = table("out/scores.csv")
    assert summary["accuracy"] == np.mean([int(row["right"]) for row in rows]) > 0.9
    verdicts = [eigenfaces.verify(row["first"], row["second"]).same for row in rows[:30]]
    assert summary["verify"]["same_accepted"] == np.mean(verdicts)
    assert run_json("evaluate", SAMPLES, "--pairs", "pairs.txt", "--method", "classic")["auc"] > 0.8
    Path("pairs.txt").write_text("1\ns5 1 2\ns5 1 s6 99\n")
    assert "line 3" in run("evaluate", SAMPLES, "--pairs", "pairs.txt", code=1).stderr


def test_report_page_keeps_names_as_text(page, run):
    folders("faces", dict(zip(["<b>x", "$a^$", "김민준", "d"], PEOPLE, strict=False)), range(1, 7))
    run("evaluate", "faces", "--strangers", 0.2, "--repeats", 4, *WEAK, "--output", "out")
    page.goto(Path("out/report.html").absolute().as_uri())
    assert "<b>x" in page.text_content("main")
    assert page.locator("b").count() == 0
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") >= 4


def test_the_best_row_names_most_in_any_order(run, run_json):
    stars = []
    for methods, counts in (("classic,robust", "5,10,20,40"), ("robust,classic", "40,20,10,5")):
        sweep = ["--sweep", f"method={methods}", "--sweep", f"components={counts}"]
        rows = run_json("evaluate", SAMPLES, "--folds", 4, *sweep)["sweep"]
        (best,) = (row for row in rows if row["best_on_test_data"])
        assert best["matched"] == max(row["matched"] for row in rows)
        stars.append(best)
    assert stars[0] == stars[1]


def test_a_fixed_camera_makes_no_duplicates():
    source = {p: [scene((face(p, n), 300, 300), zoom=0.8) for n in range(1, 5)] for p in PEOPLE[:3]}
    result = eigenfaces.evaluate(source, Plan(folds=2))
    assert (result.summary["probes"], result.notes.notices) == (12, ())


def test_people_and_photos_count_once():
    source = gallery(PEOPLE[:5], range(1, 7))
    once, often = (
        eigenfaces.evaluate(source, plan).summary
        for plan in (Plan(folds=3, strangers=0.2), Plan(folds=3, repeats=4))
    )
    assert (once["people"], once["probes"], once["strangers"]) == (5, 24, 6)
    assert (often["probes"], often["trials"]) == (30, 120)
    assert [row["probes"] for row in often["per_person"]] == [6] * 5
    single = eigenfaces.evaluate(source, Plan(folds=3)).summary
    assert often["rank5_interval"] == single["rank5_interval"]  # repeats are no new evidence


def test_each_kind_of_mistake_is_counted_and_shown(run, run_json):
    options = ["--strangers", 0.3, "--components", 2, "--false-match-rate", 0.25]
    summary = run_json("evaluate", SAMPLES, *options, "--output", "out")
    rows = [(r["role"], r["named"], r["person"] == r["candidate"]) for r in table("out/probes.csv")]
    expected = {
        "stranger_named": rows.count(("stranger", "True", False)),
        "misnamed": rows.count(("probe", "True", False)),
        "left_unknown": sum(row[:2] == ("probe", "False") for row in rows),
    }
    assert min(expected.values()) > 0
    assert summary["mistakes"] == expected | {"no_face": 0}
    page = Path("out/report.html").read_text("utf-8")
    for words in ("A stranger (", "was misnamed", "was left unknown", "<small>probe</small>"):
        assert words in page


def test_no_mistakes_is_said_only_when_every_face_was_named(run, run_json):
    summary = run_json("evaluate", SAMPLES, "--false-match-rate", 1e-6, "--output", "out")
    assert summary["rank1"] == 1 > summary["matched"]
    assert "There were none" not in Path("out/report.html").read_text("utf-8")


def test_the_set_rate_is_drawn_where_it_was_set(monkeypatch):
    summary = eigenfaces.evaluate(SAMPLES, Plan(strangers=0.3), false_match_rate=0.05).summary
    monkeypatch.setattr(evaluation_charts, "finished", lambda axes, *_: axes)
    lines = evaluation_charts.charts_of(summary)["open-set"].lines
    places = {line.get_label().split(":")[0]: line.get_xdata()[0] for line in lines}
    assert (places["set"], places["measured"]) == (0.05, summary["strangers_named"])


def test_the_saved_command_repeats_the_run(run):
    folders("my faces", dict(zip(PEOPLE, PEOPLE, strict=True)), range(1, 5))
    run(
        "evaluate", "my faces", "--seed", 3, "--sweep", "size=20x24,40x48", *WEAK, "--output", "out"
    )
    first = json.loads(Path("out/summary.json").read_text())
    assert first["command"] in html.unescape(Path("out/report.html").read_text("utf-8"))
    shutil.rmtree("out")
    run(*shlex.split(first["command"])[1:])
    assert json.loads(Path("out/summary.json").read_text()) == first


def test_the_learning_curve_as_csv(run, run_json):
    sweep = ["--sweep", "train-per-person=1,4", "--output", "out", "--format", "csv"]
    rows = list(csv.DictReader(run("evaluate", SAMPLES, *WEAK, *sweep).stdout.splitlines()))
    assert rows == table("out/sweep.csv")
    assert Path("out/learning-curve.png").is_file()
    for row, count in zip(rows, (1, 4), strict=True):
        alone = run_json("evaluate", SAMPLES, *WEAK, "--train-per-person", count)
        shown = [float(row[name]) for name in ("train_per_person", "rank1", "rank1_low", "probes")]
        assert shown == [count, alone["rank1"], alone["rank1_interval"][0], alone["probes"]]
    assert len(run("evaluate", SAMPLES, *WEAK, "--format", "csv").stdout.splitlines()) == 2


@pytest.mark.parametrize("name", ["folds", "nothing"])
def test_what_cannot_be_swept_gets_the_list(name, run):
    message = run("evaluate", SAMPLES, "--sweep", f"{name}=2,3", code=2).stderr
    assert all(option in message for option in ("components", "train-per-person", "drop-first"))
