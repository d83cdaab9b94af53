"""PDFs are read as a person sees them. Each is drawn here, in the order in which real programs draw."""

import contextlib
import io
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from mc_reader import InputError
from mc_reader.documents.extraction import read_document

INVOICE = Path(__file__).parents[2] / "benchmarks/real_documents/business/invoice.pdf"
MILL = (
    "The mill was built by a family of weavers who had come down from the hills, and it ground flour for "
    "the whole parish until the railway came and the trade went to the town at the mouth of the river."
)
WEIR = (
    "The weir was rebuilt after the flood by people who carried every stone by hand, and the otters that had "
    "left the valley came back in the spring and have raised two cubs under the bank beside the sluice."
)


def pdf(*pages, **options):
    """A page is a list of (x, y from the top, text[, size[, font]]) and of functions of the canvas."""
    content = io.BytesIO()
    canvas = Canvas(content, pagesize=(600, 800), **options)
    for page in pages:
        for item in page:
            if callable(item):
                item(canvas)
                continue
            x, y, text, size, font = (*item, *(10, "Helvetica")[len(item) - 3 :])
            canvas.setFont(font, size)
            canvas.drawString(x, 800 - y, text)
        canvas.showPage()
    canvas.save()
    return content.getvalue()


def lines(texts, x=50, y=200, step=12):
    return [(x, y + index * step, text) for index, text in enumerate(texts)]


def read(*pages):
    return read_document("a.pdf", pdf(*pages))


def found(document, words):
    start = document.text.index(words)
    return document.locate(start, start + len(words))


@pytest.mark.parametrize("by_row", [False, True])
def test_columns_are_read_one_after_the_other(by_row):
    drawn = lines(textwrap.wrap(MILL, 45)) + lines(textwrap.wrap(WEIR, 45), x=310)
    title = (50, 170, "A title that runs across both of the columns below it", 18)
    document = read([title, *(sorted(drawn, key=lambda line: line[1]) if by_row else drawn)])
    assert document.text.split("\n\n") == [title[2], MILL, WEIR]


def test_a_sentence_runs_on_past_a_footnote_a_footer_and_a_header():
    wrapped = textwrap.wrap(MILL, 50)
    first = [*lines(wrapped[:2], y=660), (50, 720, "1 See the parish records.", 7)]
    pages = [first, lines(wrapped[2:], y=100), lines([WEIR[:40] + "."], y=100)]
    margins = [[(50, 40, "Heritage Guide"), (280, 770, f"Page {number} of 3")] for number in (1, 2, 3)]
    document = read(*(margin + page for margin, page in zip(margins, pages, strict=True)))
    assert MILL in document.text
    assert (found(document, "weavers").place, found(document, "river").place) == ("page 1", "page 2")
    assert document.text.count("Heritage Guide") == 1
    assert "Page" not in document.text


@pytest.mark.parametrize("label", ["Invoice no. ", ""])
def test_what_differs_from_page_to_page_is_not_taken_for_a_running_header(label):
    pages = [[(50, 40, f"{label}{number}"), (50, 300, "Thank you.")] for number in (1001, 1002, 1003)]
    document = read(*pages)
    assert [found(document, str(number)).place for number in (1001, 1002, 1003)] == ["page 1", "page 2", "page 3"]


@pytest.mark.parametrize(
    ("end", "start", "expected"),
    [
        ("Har-", "rington", "Harrington"),
        ("in-", "formation", "information"),
        ("Fenn-", "Archer", "Fenn-Archer"),
        ("thirty-", "seven", "thirty-seven"),
        ("e-", "mail", "e-mail"),
        ("DN-", "7731", "DN-7731"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("https://example.org/", "mills/orrin.html", "https://example.org/mills/orrin.html"),
    ],
)
def test_only_a_hyphen_that_breaks_a_word_is_removed(end, start, expected):
    assert f" {expected} " in read(lines([f"The story of the mill is told by {end}", f"{start} and nobody else."])).text


@pytest.mark.parametrize(("before", "expected"), [("1821", "1821"), ("240 m", "240 m²"), ("10", "10²")])
def test_a_raised_figure_is_a_power_or_else_left_out(before, expected):
    def draw(canvas):
        text = canvas.beginText(50, 500)
        for words, size, rise in ((f"It is {before}", 10, 0), ("2", 7, 4), (" in all.", 10, 0)):
            text.setFont("Helvetica", size)
            text.setRise(rise)
            text.textOut(words)
        canvas.drawText(text)

    assert read([draw]).text == f"It is {expected} in all."


def test_headings_are_told_by_size_and_weight():
    page = [(50, 150, "Guide", 20), (50, 180, "Mills", 14), (50, 200, "Orrin", 10, "Helvetica-Bold")]
    page += [*lines(textwrap.wrap(MILL, 80), y=216), (50, 300, "Weirs", 14), *lines(textwrap.wrap(WEIR, 80), y=320)]
    document = read(page)
    assert (found(document, "weavers").heading, found(document, "otters").heading) == (
        "Guide > Mills > Orrin",
        "Guide > Weirs",
    )


def test_the_lines_of_an_address_and_the_items_of_a_list_stay_apart():
    texts = ["Ada Fenn", "Tom Reed", "Due: 3 June", "Total: 40", "• a torch", "• a map", "1. Walk", "2. Swim"]
    assert [line for line in read(lines(texts)).text.split("\n") if line] == texts


@pytest.mark.parametrize("by_column", [False, True])
def test_a_cell_knows_its_header_even_beside_an_empty_cell(by_column):
    rows = [("Building", "Built by", "Year"), ("Chapel", "", "1742"), ("Mill", "Ada Fenn", "1821")]
    rows.append(("School", "Tom Reed", "1955"))
    cells = [(50 + 150 * x, 200 + 14 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row) if text]
    document = read(sorted(cells) if by_column else cells)
    assert found(document, "1742").sentence == "Building: Chapel; Year: 1742"
    assert found(document, "1821").sentence == "Building: Mill; Built by: Ada Fenn; Year: 1821"


def test_a_table_keeps_its_wrapped_cells_and_its_header_on_the_next_page():
    first = [(50, 690, "Job"), (200, 690, "Owner"), (400, 690, "Cost"), (50, 706, "Roof")]
    first += [(200, 706, "Ada Fenn and"), (200, 718, "Tom Reed"), (400, 706, "900")]
    second = [(x, y, text) for y in (100, 116) for x, text in ((50, f"Gate {y}"), (200, "Olive"), (400, f"{y}0"))]
    document = read(first, second)
    assert found(document, "900").sentence == "Job: Roof; Owner: Ada Fenn and Tom Reed; Cost: 900"
    assert found(document, "1160").sentence == "Job: Gate 116; Owner: Olive; Cost: 1160"


def test_an_amount_stays_with_its_label_across_the_page():
    assert read([(50, 300, "Total due"), (480, 300, "£40.00")]).text == "Total due £40.00"


def test_an_invoice_from_an_office_program_keeps_its_fields_and_rows():
    document = read_document(INVOICE)
    assert found(document, "1 June").sentence == "Payment due: 1 June 2025"
    assert "Description: Router cutters; Quantity: 10; Unit price: £32.00" in found(document, "£32.00").sentence


def test_a_forms_values_stand_with_their_labels():
    def fields(canvas):
        form = canvas.acroForm
        form.textfield(name="a", value="Ada Fenn", x=120, y=595, height=16)
        form.textfield(name="b", value="Hexham", tooltip="Town", x=50, y=500, height=16)
        form.textfield(name="c", value="secret", fieldFlags="password", x=50, y=450, height=16)
        form.choice(name="d", value="GB", options=[("Britain", "GB"), ("France", "FR")], x=120, y=395, height=16)
        form.checkbox(name="e", checked=True, x=50, y=297, size=12)
        form.checkbox(name="f", checked=False, x=50, y=247, size=12)

    document = read([(50, 200, "Name:"), (50, 400, "Country:"), (68, 500, "Member"), (68, 550, "Guest"), fields])
    expected = ["Name: Ada Fenn", "Town: Hexham", "Country: Britain", "☒ Member", "☐ Guest"]
    assert [line for line in document.text.split("\n") if line] == expected


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_on_its_side_is_read_like_any_other(degrees):
    def turn(canvas):
        canvas.translate(300, 400)
        canvas.rotate(degrees)
        canvas.translate(-300, -400)

    assert read([turn, *lines(textwrap.wrap(MILL, 60), x=150, y=350)]).text == MILL


def test_a_watermark_does_not_enter_a_sentence():
    def watermark(canvas):
        canvas.saveState()
        canvas.translate(100, 560)
        canvas.rotate(45)
        canvas.drawString(0, 0, "DRAFT")
        canvas.restoreState()

    drawn = lines(textwrap.wrap(MILL, 60))
    assert read([*drawn[:2], watermark, *drawn[2:]]).text.split("\n\n") == ["DRAFT", MILL]


def test_pages_that_are_only_images_are_named():
    def scan(canvas):
        canvas.addLiteral("q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q")

    document = read(lines(["The first page has text."]), [scan], [scan], [])
    assert document.notices == ["pages 2 to 3 are only images; a scanned PDF needs OCR first"]


def test_a_password_and_damage_are_named():
    with pytest.raises(InputError, match=r"a\.pdf: it is protected by a password"):
        read_document("a.pdf", pdf(lines(["Secret"]), encrypt="word"))
    with pytest.raises(InputError, match="damaged or cut off"):
        read_document("a.pdf", pdf(lines(["Text"]))[:200])


def test_threads_read_at_once_and_get_the_same_text():
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: read_document(INVOICE).text, range(40))) == {read_document(INVOICE).text}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from([50, 70, 200, 310, 450]), st.integers(0, 24), st.sampled_from([7, 10, 10, 16])),
        max_size=40,
        unique_by=lambda place: place[:2],
    ),
    st.lists(st.sampled_from(["{}", "{} and so on", "Key: {}", "• {}", "1. {}", "the {} ends."]), min_size=1),
)
def test_every_word_is_kept_once_whatever_the_layout(places, forms):
    page = [
        (x, 200 + 12 * y, forms[index % len(forms)].format(f"w{index}w"), size)
        for index, (x, y, size) in enumerate(places)
    ]
    text = read(page).text
    assert [text.count(f"w{index}w") for index in range(len(places))] == [1] * len(places)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_a_damaged_pdf_is_read_or_refused(data):
    content = bytearray(pdf(lines(textwrap.wrap(MILL, 40)), pageCompression=0, invariant=1))
    for _ in range(6):
        content[data.draw(st.integers(5, len(content) - 1))] = data.draw(st.sampled_from(b"0-9.(/ <"))
    with contextlib.suppress(InputError):
        document = read_document("a.pdf", bytes(content))
        assert document.text or document.notices
