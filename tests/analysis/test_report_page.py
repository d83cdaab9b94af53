"""The report as a browser shows it: on a screen, on a phone and on paper."""

import re
import shutil

import pypdfium2
import pytest

from mc_plugins.analysis.comparisons import comparisons
from mc_plugins.analysis.report import write_report
from mc_plugins.analysis.runs import load_systems
from mc_plugins.locations import SAMPLE
from tests.analysis.records import write_record
from tests.browser import PHONE
from tests.runs import ROOT

pytest_plugins = ["tests.browser"]
AWKWARD_NAME = 'lr=0.00312+batch_size=64+dropout=0.125+modeling_layer=<img src="x">&$x$-1a2b'
COST = dict.fromkeys(("questions_per_second", "median_ms", "slow_ms", "operations", "parameters", "frozen"), 250)
PROFILE = {"hardware": "a CPU", "data": "dev.json", "questions": 21, "batch_size": 32, "digest": "", "model": COST}


@pytest.fixture(scope="module")
def written(tmp_path_factory, trained):
    """The project's own results, and on other questions a run with an archive and one with a speed."""
    folder = tmp_path_factory.mktemp("report")
    awkward = write_record(folder / f"{AWKWARD_NAME}.json.gz", profile=PROFILE | {"slots": {"attention": COST}})
    systems = load_systems([ROOT / "results", awkward, shutil.copytree(trained("cnn_bidaf"), folder / "sample")])
    write_report(comparisons(systems), folder / "out", [str(SAMPLE / "dev.json")])
    return folder / "out"


@pytest.fixture
def report(page, written):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((written / "index.html").as_uri())
    yield page
    assert [url for url in fetched if not url.startswith("data:")] == [page.url]


def test_any_two_runs_can_be_compared(report):
    def difference(name):
        row = report.locator(".scores").first.locator("tr", has=report.get_by_text(name, exact=True))
        return [float(number) for number in re.findall(r"[+-][\d.]+", row.locator("td").last.inner_text())]

    report.get_by_label("Compare with").first.select_option("gru_baseline")
    mean, low, high = difference("char_cnn")
    assert 0 < low < mean == pytest.approx(54.5 - 49.5, abs=0.1) and difference("gru_baseline") == []
    report.get_by_label("Compare with").first.select_option("char_cnn")
    assert difference("gru_baseline") == [-mean, -high, -low]
    assert "char_cnn's" in report.locator(".scores thead th").nth(5).inner_text()


def test_a_name_stays_text(report):
    report.get_by_label("Compare with").last.select_option(AWKWARD_NAME)
    assert report.locator(".scores").last.locator(".baseline th").inner_text() == AWKWARD_NAME
    assert report.locator("img").count() == 0


def test_no_plot_has_more_runs_than_colours(report):
    legends = report.locator(".legend").evaluate_all(
        "all => all.map(legend => [...legend.querySelectorAll('span')].map(mark => mark.style.color))"
    )
    assert all(len(set(colours)) == len(colours) <= 4 for colours in legends)
    shown = {text[2:] for text in report.locator(".legend li").all_inner_texts()}
    assert shown == set(report.locator("option").all_inner_texts())


def test_on_a_phone_names_stay_beside_their_scores_and_labels_can_be_read(report):
    report.set_viewport_size(PHONE)
    assert report.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    report.locator(".wide").evaluate_all("all => all.forEach(each => each.scrollLeft = each.scrollWidth)")
    edges = report.locator("section > .wide tbody tr").evaluate_all(
        "rows => rows.map(row => [row.firstElementChild, row.lastElementChild].map(c => c.getBoundingClientRect()))"
    )
    assert len(edges) > 60 and all(0 <= name["left"] < name["right"] < 200 for name, _ in edges)
    assert all(0 < last["right"] <= PHONE["width"] for _, last in edges)
    sizes = report.locator("svg text").evaluate_all(
        "all => all.map(text => parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a)"
    )
    assert len(sizes) > 200 and min(sizes) >= 9


def test_a4_has_every_cell_of_every_table_inside_its_margins(report):
    pages = [sheet.get_textpage() for sheet in pypdfium2.PdfDocument(report.pdf(format="A4"))]
    printed = "".join("".join(text.get_text_bounded(left=30, right=565).split()) for text in pages)
    report.emulate_media(media="print")
    rows = report.locator("section > .wide tbody tr").evaluate_all("rows => rows.map(row => row.innerText)")
    assert len(rows) > 60 and any(" to " in row for row in rows)
    assert [row for row in rows if "".join(row.split()) not in printed] == []


def test_a_printed_answer_is_marked_without_a_background(report):
    report.emulate_media(media="print")
    weights = report.locator(".answers p + p span").evaluate_all(
        "all => all.map(span => [span.classList.contains('predicted'), getComputedStyle(span).fontWeight])"
    )
    assert set(map(tuple, weights)) == {(True, "700"), (False, "400")}
