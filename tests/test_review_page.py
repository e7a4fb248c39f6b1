from pathlib import Path

from PIL import Image
from support import STRANGERS, TRY, gallery, photo, put

import eigenfaces


def download(page, action):
    with page.expect_download() as started:
        action()
    started.value.save_as("downloads/review.csv")
    return "downloads/review.csv"


def test_from_clicks_to_enrolled_faces(page, run, run_json):
    names = {"<b>x": "s5", "=1+1": "s6", "Doe, Jane": "s10", "</script>'\"": "s11"}
    source = {name: gallery([person])[person] for name, person in names.items()}
    eigenfaces.train(source).save("model.eigenfaces")
    for person in names.values():
        put(f"pile/{person}.png", photo(person, 9))
    put("pile/stranger.png", STRANGERS[0])
    put("pile/<i>wall.png", Image.new("L", (50, 50)))
    run("identify", "pile", "--report", "review.html")
    page.goto(Path("review.html").absolute().as_uri())
    assert page.locator("main b, main i").count() == 0

    for name, person in names.items():
        card = page.locator("article", has_text=f"{person}.png")
        card.locator(".candidate", has_text=name).click()
    page.locator("article", has_text="stranger.png").locator("input").fill("@New, <u>one")
    assert page.inner_text("#count") == "5 of 5 confirmed"
    results = download(page, lambda: page.click("#save"))
    assert '"\'=1+1"' in Path(results).read_text("utf-8")
    added = run_json("enroll", "--from", results)["added"]
    assert added == dict.fromkeys([*names, "@New, <u>one"], 1)
    assert run_json("identify", "pile/stranger.png")[0]["person"] == "@New, <u>one"


def test_keyboard_and_order(page, saved, model, run, run_json):
    run("identify", TRY, "--report", "review.html")
    page.goto(Path("review.html").absolute().as_uri())
    shown = [model.identify(file, top=2)[0] for file in page.locator(".file").all_text_contents()]
    assert shown[0].false_match_rate > 1e-4 > shown[-1].false_match_rate
    for key in ["Enter", "2", "Enter", "ArrowUp", "x", "n", "n", "o", "Enter"]:
        page.keyboard.press(key)
    added = run_json("enroll", "--from", download(page, lambda: page.keyboard.press("s")))["added"]
    expected = [shown[0].candidate, shown[1].candidates[1].person, "no"]
    assert added == {name: expected.count(name) for name in expected}


def test_confirming_the_rest_takes_only_undecided_matches(page, saved, run):
    run("identify", photo("s5", 9), photo("s6", 9), STRANGERS[0], "--report", "review.html")
    page.goto(Path("review.html").absolute().as_uri())
    page.locator("article", has_text="s5_9").locator(".clear").click()
    page.locator("article").first.locator(".probe").click()
    page.click("#confirm-rest")
    assert page.locator(".confirmed .status").all_text_contents() == ["Matched: s6"]
