"""The review app in Chromium, against the real command."""

import subprocess
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect
from support import COMMAND, STRANGERS, face, gallery, photo, pile, put, scene

import eigenfaces


@pytest.fixture
def start(browser):
    """Starts the command, and gives it with a tab. A script error or an outside request fails."""
    processes, faults, context = [], [], browser.new_context()
    context.set_default_timeout(15_000)
    context.on("weberror", faults.append)
    context.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r))

    def started(*options):
        line = [*COMMAND, "review", "pile", "--no-browser", *options]
        processes.append(subprocess.Popen(line, stdout=subprocess.PIPE, text=True))
        tab = context.new_page()
        tab.goto(processes[-1].stdout.readline().strip())
        tab.wait_for_selector("h1")
        return processes[-1], tab

    yield started
    context.close()
    for process in processes:
        process.kill()
        process.communicate()
    assert not faults


@pytest.fixture
def ann(start):
    """Ann's screen, with two faces confirmed and five suggested."""
    eigenfaces.train({"Ann": gallery(["s5"], (1, 2))["s5"], "Bob": photo("s6", 1)}).save(
        "model.eigenfaces"
    )
    pile("pile", ["s5"], range(3, 8))
    process, tab = start()
    tab.click(".card:has-text('Ann')")
    expect(tab.locator(".suggested")).to_have_count(5)
    return process, tab


def captions(tab):
    return tab.locator("section").first.locator("figcaption")


def test_naming_a_group_makes_a_model(start, run_json):
    pile("pile", ["s5"], range(1, 6))
    process, tab = start()
    tab.click(".card:has-text('5 faces')")
    tab.locator(".tile").last.click()
    name = "<b>x</b> zia"  # holds markup, and every shortcut's letter but N
    tab.keyboard.type(f"n{name}\n")
    expect(captions(tab)).to_have_text([f"✓ {name}"] * 4 + ["Unnamed"])
    assert tab.locator("main b").count() == 0
    process.terminate()
    assert process.wait(30) == 0
    assert eigenfaces.load("model.eigenfaces").people == {name: 4}


def test_each_answer_shows_in_place_and_survives_a_reload(ann):
    _, tab = ann
    tiles = tab.locator("section").first.locator(".tile")
    places = [tile.bounding_box() for tile in tiles.all()]
    tiles.nth(0).click()
    tiles.nth(1).click(modifiers=["Shift"])
    tab.dblclick("#confirm")
    expect(tab.locator("#saved")).to_have_text("Saved: Named 2 faces Ann")
    tiles.nth(2).click()
    tab.keyboard.press("x")
    expect(tab.locator(".rejected")).to_have_count(1)
    for key in ("ArrowRight", " ", "i"):
        tab.keyboard.press(key)
    expect(captions(tab)).to_have_text(["✓ Ann", "✓ Ann", "✗ Not Ann", "Ignored", "Likely"])
    expect(tab.locator("#refresh")).to_have_class("news")
    assert [tile.bounding_box() for tile in tiles.all()] == places
    tab.reload()
    expect(tab.locator(".confirmed")).to_have_count(4)
    expect(tab.locator(".suggested")).to_have_count(1)
    for suggested in (2, 3, 5):
        tab.dblclick("#undo")
        expect(tab.locator(".suggested")).to_have_count(suggested)
    expect(tab.locator("#undo")).to_be_disabled()


def test_typing_completes_asks_and_cancels(ann):
    _, tab = ann
    tab.locator(".suggested").first.click()
    tab.keyboard.type("nb")
    expect(tab.locator("#name")).to_have_value("bob")
    tab.keyboard.press("Escape")
    expect(tab.locator("#name")).to_have_value("")
    tab.keyboard.type("nBobb\n")
    expect(tab.locator("dialog")).to_contain_text("already “Bob”")
    tab.keyboard.press("Escape")
    expect(tab.locator("#undo")).to_be_disabled()
    tab.fill("#name", "")
    tab.keyboard.type("b\n")
    expect(captions(tab).first).to_have_text("✓ Bob")


def test_renaming_and_merging(ann):
    _, tab = ann
    for name, confirm in (("Annette", False), ("Bob", True)):
        tab.click("text=Rename or merge")
        tab.keyboard.type(f"{name}\n")
        if confirm:
            tab.click("dialog button:text-is('Merge')")
        expect(tab.locator("h1")).to_have_text(name)
    expect(tab.locator(".confirmed")).to_have_count(3)


def test_two_tabs_and_a_killed_server(ann, start, run_json):
    process, first = ann
    second = first.context.new_page()
    second.goto(first.url)
    for tab, number in ((first, 0), (second, 1)):
        tab.locator("section").first.locator(".tile").nth(number).wait_for()
    for tab, number in ((first, 0), (second, 1)):
        tab.locator("section").first.locator(".tile").nth(number).click()
        tab.keyboard.press("Enter")
        expect(captions(tab).nth(number)).to_have_text("✓ Ann")
    process.kill()
    process.wait()
    first.locator(".suggested").last.click()
    first.click("#confirm")
    expect(first.locator("#problem")).to_contain_text("Not saved")
    expect(first.locator("section").first.locator(".confirmed")).to_have_count(1)
    expect(start()[1].locator(".card:has-text('Ann')")).to_contain_text("4 confirmed")


def test_drawing_a_box_around_a_missed_face(start):
    large = face("s6", 1).resize((276, 336))
    put("pile/two.png", scene((large, 250, 300), (face("s5", 1), 640, 200), zoom=1))
    _, tab = start("--min-face", "220")
    tab.click(".card:has-text('in no group')")
    tab.hover(".tile")
    tab.click(".open")
    expect(tab.locator(".box")).to_have_count(1)
    tab.locator(".photo img").evaluate("picture => picture.decode()")
    area = tab.locator(".photo img").bounding_box()
    corners = [
        (area["x"] + x / 800 * area["width"], area["y"] + y / 600 * area["height"])
        for x, y in ((598, 160), (682, 252))
    ]
    tab.mouse.move(*corners[0])
    tab.mouse.down()
    tab.mouse.move(*corners[1])
    tab.mouse.up()
    expect(tab.locator(".box.selected")).to_have_count(1)
    tab.keyboard.type("nAnn\n")
    expect(tab.locator(".box span")).to_have_text(["Unnamed", "✓ Ann"])


def test_the_report_is_a_page_to_read(page, run):
    names = {"<b>x": "s5", "</script>'\"": "s6"}
    eigenfaces.train({name: gallery([p])[p] for name, p in names.items()}).save("model.eigenfaces")
    pile("pile", names.values(), (9, 10))
    put("pile/stranger.png", STRANGERS[0])
    put("pile/<i>wall.png", Image.new("L", (50, 50)))
    run("identify", Path("pile").absolute(), "--report", "people.html")
    page.goto(Path("people.html").absolute().as_uri())
    titles = ["</script>'\" 2", "<b>x 2", "Faces without a name 1", "Photos without a face 1"]
    assert page.locator("h2").all_text_contents() == titles
    assert page.locator("main b, main i, script").count() == 0
    assert str(Path.cwd()) not in page.content()
