"""The page, in a real browser."""

import json
import re

import pytest

from mc_reader.serving.access import Access
from tests.browser import PHONE
from tests.servers import MILL, TOKEN, serving

pytest_plugins = ["tests.browser"]
sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
expect.set_options(timeout=60_000)

WEIR = "The weir was built by Tom Rudd in 1790."
FILLER = "".join(f"Ledger {number} lists sacks of barley.\n\n" for number in range(1500))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parish")
    (folder / "mill.md").write_text(f"# Orwick\n\n😀 {FILLER}## The mill\n\n{MILL['passage']}\n\n# Tithes\n\n{FILLER}")
    (folder / "<i>weir.txt").write_text(WEIR)
    (folder / "cut.pdf").write_bytes(b"%PDF-1.7 ")
    return folder


@pytest.fixture(scope="module")
def address(folder):
    with serving(folder=folder) as client:
        yield str(client.base_url)


@pytest.fixture
def tab(page, address):
    page.goto(address)
    expect(page.get_by_label("(2 files)")).to_be_checked()
    return page


def paste(tab, text):
    tab.get_by_label("Pasted text").check()
    tab.fill("#passage", text)


def ask(tab, question=MILL["question"]):
    tab.fill("#question", question)
    tab.press("#question", "Enter")


def open_file(tab, name, text):
    tab.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def first_answer(tab):
    return tab.locator("#answers li").first


def hold_next(tab, route):
    """Keeps one request from the server. The list gets it, and then gets "ended" when the page gives it up."""
    held = []
    tab.route(f"**/{route}?*", lambda route: held.append(route), times=1)
    tab.on("requestfailed", lambda request: held.append("ended"))
    return held


def reply_with(tab, *answers):
    records = [
        {"answer": text, "start": start, "end": start + len(text), "score": score} for text, start, score in answers
    ]
    body = json.dumps(records[0] | {"answers": records})
    tab.route("**/answer?*", lambda route: route.fulfill(body=body, content_type="application/json"), times=1)


@pytest.mark.parametrize("size", [{"width": 1280, "height": 720}, PHONE], ids=["desktop", "phone"])
def test_an_answer_names_its_file_and_a_click_opens_that_at_the_mark(tab, size):
    tab.set_viewport_size(size)
    ask(tab)
    for shown in ("Ada Fenn", MILL["passage"], "mill.md", "Orwick > The mill"):
        expect(first_answer(tab)).to_contain_text(shown)
    expect(first_answer(tab)).to_be_in_viewport()
    first_answer(tab).click()
    expect(tab.locator("mark")).to_have_text("Ada Fenn")
    expect(tab.locator("mark")).to_be_in_viewport(ratio=1)
    assert tab.evaluate("document.documentElement.scrollWidth") <= size["width"]
    tab.get_by_text("Show earlier text").click()
    tab.get_by_text("Show later text").click()
    assert tab.locator("#marked").text_content().count("sacks of barley") == 3000


def test_markup_stays_text_and_the_mark_is_right_after_emoji(page, address):
    passage, fetched = f"😀😀 <img src=x onerror=alert(1)> <b>Corvel</b> 👩‍👩‍👧. {MILL['passage']}", []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(address)
    expect(page.locator("#notices")).to_contain_text("cut.pdf")
    ask(page, "Who built the weir?")
    expect(first_answer(page)).to_contain_text("<i>weir.txt")
    dropped = page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], '<b>.txt')); return data; }",
        passage,
    )
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    ask(page)
    expect(page.locator("mark")).to_have_text("Ada Fenn")
    assert page.locator("#marked").text_content() == passage
    assert page.locator("img, b, i").count() == 0
    assert all(url.startswith(address) for url in fetched)


def test_no_answer_marks_nothing_and_a_weak_guess_does_not_look_like_an_answer(tab):
    paste(tab, MILL["passage"])
    looks = []
    for score, heading in ((0.97, "Answer"), (0.01, "Only a weak guess")):
        reply_with(tab, ("Ada Fenn", 22, score))
        ask(tab)
        expect(tab.locator("#status")).to_have_text(heading)
        looks.append(tab.locator("mark").evaluate("mark => getComputedStyle(mark).backgroundColor"))
    assert looks[0] != looks[1]
    reply_with(tab, ("", 0, 0.9), ("Ada Fenn", 22, 0.06), ("1821", 34, 0.04))
    ask(tab)
    expect(tab.locator("#status")).to_have_text("No answer in this text.")
    assert tab.locator("mark, #answers li").count() == 0


def test_no_answer_in_the_folder_leads_to_the_closest_passage(tab):
    tab.route("**/ask?*", lambda route: route.continue_(url=f"{route.request.url}min_score=1"))
    ask(tab)
    expect(tab.locator("#status")).to_contain_text("No answer")
    first_answer(tab).click()
    expect(tab.locator("#marked")).to_contain_text(MILL["passage"])
    assert tab.locator("mark").count() == 0


def test_a_new_question_ends_the_one_that_is_being_read(tab):
    held = hold_next(tab, "ask")
    ask(tab)
    expect(tab.locator("#status")).to_have_text("Reading…")
    ask(tab, "Who built the weir?")
    expect(first_answer(tab)).to_contain_text("Tom Rudd")
    assert held[-1] == "ended"


def test_opening_a_file_ends_the_question_and_keeps_the_pasted_text(tab):
    paste(tab, MILL["passage"])
    held = hold_next(tab, "answer")
    ask(tab)
    open_file(tab, "weir.txt", WEIR)
    expect(tab.locator("#marked")).to_have_text(WEIR)
    assert held[-1] == "ended" and tab.locator("mark, #answers li").count() == 0
    tab.get_by_label("Pasted text").check()
    expect(tab.locator("#passage")).to_have_value(MILL["passage"])


def test_a_question_asked_while_a_file_opens_is_answered(tab):
    hold_next(tab, "extract")
    open_file(tab, "weir.txt", WEIR)
    expect(tab.locator("#status")).to_have_text("Opening weir.txt…")
    ask(tab, "Who built the weir?")
    expect(tab.locator("mark")).to_have_text("Tom Rudd")


def test_reading_can_be_cancelled_and_the_focus_stays_on_a_button(tab):
    held = hold_next(tab, "ask")
    tab.fill("#question", MILL["question"])
    tab.click("#ask")
    expect(tab.locator("#ask")).to_be_focused()
    with tab.expect_event("requestfailed"):
        tab.click("#cancel")
    expect(tab.locator("#status")).to_have_text("Cancelled.")
    tab.keyboard.press("Enter")
    expect(first_answer(tab)).to_contain_text("Ada Fenn")
    expect(tab.locator("#ask")).to_be_focused()
    assert "ended" in held


def test_a_phone_shows_the_mark_in_pasted_text_and_editing_removes_it(tab):
    tab.set_viewport_size(PHONE)
    paste(tab, f"{FILLER[:3000]}\n\n{MILL['passage']}\n\n{FILLER[:3000]}")
    ask(tab)
    expect(tab.locator("mark")).to_be_in_viewport(ratio=1)
    expect(first_answer(tab)).to_be_in_viewport(ratio=1)
    tab.press("#passage", "x")
    expect(tab.locator("mark, #answers li")).to_have_count(0)


def test_choosing_the_same_file_again_opens_it_as_it_is_now(tab, tmp_path):
    for text in (WEIR, MILL["passage"]):
        (tmp_path / "notes.txt").write_text(text)
        with tab.expect_file_chooser() as chooser:
            tab.click("#open")
        chooser.value.set_files(tmp_path / "notes.txt")
        expect(tab.locator("#marked")).to_have_text(text)
    assert tab.locator("#sources label", has_text="notes.txt").count() == 1


def test_a_file_that_changed_since_the_answer_is_not_marked_in_the_wrong_place(tab, folder):
    ask(tab, "Who built the weir?")
    expect(first_answer(tab)).to_contain_text("Tom Rudd")
    (folder / "<i>weir.txt").write_text(f"A new first line.\n\n{WEIR}")
    first_answer(tab).click()
    expect(tab.locator("#status")).to_have_text("The file has changed. Ask again.")


def test_the_token_comes_from_the_link_or_is_asked_for_and_a_stopped_server_is_named(page):
    with serving(access=Access(token=TOKEN)) as client:
        page.goto(str(client.base_url))
        page.fill("#token", "not-the-token")
        page.press("#token", "Enter")
        expect(page.locator("#status")).to_have_text("That is not the server's token.")
        page.goto(f"{client.base_url}/#token={TOKEN}")
        expect(page.locator("#sign-in")).to_be_hidden()
        assert TOKEN not in page.url
        paste(page, MILL["passage"])
        ask(page)
        expect(page.locator("mark")).to_have_text("Ada Fenn")
    ask(page)
    expect(page.locator("#status")).to_contain_text("The server cannot be reached")


def test_the_docs_are_linked_need_no_other_host_and_can_try_a_file(tab, address):
    elsewhere = []
    tab.route(re.compile(f"^(?!{re.escape(address)})"), lambda route: (elsewhere.append(route), route.abort()))
    tab.get_by_role("link", name="API docs").click()
    operation = tab.locator(".opblock", has=tab.locator('[data-path="/extract"]'))
    operation.locator(".opblock-summary-control").click()
    operation.get_by_placeholder("name").fill("a.html")
    operation.locator("[type=file]").set_input_files(
        {"name": "a", "mimeType": "text/html", "buffer": b"<p>Ada <b>Fenn"}
    )
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text('"text": "Ada Fenn"')
    assert not elsewhere
