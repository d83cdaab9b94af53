"""The structure that is found in text, Markdown, HTML, CSV and e-mail."""

from email.message import EmailMessage

import pytest

from mc_reader import InputError
from mc_reader.documents import html_pieces
from mc_reader.documents.extraction import read_document


def read(name, content):
    return read_document(name, content if isinstance(content, bytes) else content.encode())


def parts(name, content):
    document = read(name, content)
    return [" ".join(document.text[start:end].split()) for block in document.blocks() for start, end, _ in block.spans]


def found(name, content, words):
    document = read(name, content)
    start = document.text.index(words)
    return document.locate(start, start + len(words))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Note no: DN-7\nDate:    3 June\nto: Leeds", ["Note no: DN-7", "Date: 3 June", "to: Leeds"]),
        (
            "Bring:\n- a torch, with\n  spare cells\n* Rope\n2) Map",
            ["Bring:", "a torch, with spare cells", "Rope", "2) Map"],
        ),
        ("Ada Fenn\nTom Reed\nada@example.org", ["Ada Fenn", "Tom Reed", "ada@example.org"]),
        ("Ada|Tom\nMill      Weir", ["Ada|Tom", "Mill", "Weir"]),
        ("Invoice: 12     Date: 3 June\n\nPaid.", ["Invoice: 12", "Date: 3 June", "Paid."]),
        (
            "The mill was built by\nAda Fenn in 1821.\n\nIt fell.",
            ["The mill was built by Ada Fenn in 1821.", "It fell."],
        ),
    ],
)
def test_plain_text_is_parted_as_a_person_would(text, expected, end):
    assert parts("a.txt", text.replace("\n", end)) == expected
    assert read("a.txt", text.replace("\n", end)).text == text.replace("\n", end)


@pytest.mark.parametrize(
    "text",
    [
        "The mill at Orrin, which still stands, was built by Ada\nFenn and her brother, who had but "
        "one aim in all his\nlife: flour.",
        "The mill at Orrin, which still stands, was sold for a sum\n- nobody knows how large - to "
        "the parish council in May\n1921. It fell.",
        "The  mill  at Orrin, which still stands, was  built\nby Ada Fenn and  her brother  Tom,  "
        "who  had one aim\nin his life.",
    ],
)
def test_wrapped_prose_stays_one_paragraph(text):
    assert len(parts("a.txt", text)) == 1


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        (
            "a.txt",
            "Plan     Price  Seats\n-----    -----  -----\nSolo        $9      1\nStudio     $55     30",
            "line 4",
        ),
        ("a.txt", "Plan\tPrice\tSeats\nSolo\t\t1\nStudio\t$55\t30", "line 3"),
        ("a.txt", "+--+\n| Plan | Price | Seats |\n+==+\n| Solo | | 1 |\n+--+\n| Studio | $55 | 30 |\n+--+", "line 6"),
        ("a.md", "Plan | Price | Seats\n-|-|-\nSolo | $9 | 1\n**Studio** | $55 | `30`", "line 4"),
        ("a.md", "<table>\n<tr><th>Plan<th>Price<th>Seats\n\n<tr><td>Studio<td>$55<td>30\n</table>", "line 4"),
        (
            "a.html",
            "<table><tr><td>Plan<td>Price<td>Seats\n<tr><td>Studio<td><p>$55<td>30<sup><a href=#n>1</a></sup>",
            "line 2",
        ),
        ("a.html", "<table><tr><td>Menu<td><table><tr><th>Plan<th>Price<th>Seats<tr><td>Studio<td>$55<td>30", "line 1"),
        (
            "a.html",
            "<table><tr><th>Plan<th>Price<th>Seats<tr><th rowspan=2>Studio<td>$9<td>1<tr><td>$55<td>30",
            "line 1",
        ),
        ("a.csv", "Plan,Price,Seats\r\nStudio,$55,30\r\n", "line 2"),
        ("a.csv", "Our plans, 2025;;\r\n;;\r\nPlan;Price;Seats\r\nSolo;1,5;1\r\nStudio;$55;30;\r\n", "line 5"),
        ("a.csv", 'sep=|\nPlan|Price|Seats\n"Solo\nplus"|$9|1\nStudio|$55|30', "line 5"),
        ("a.csv", "Plan\tPrice\tSeats\r\nZoë\t€9\t1\r\nStudio\t$55\t30\r\n".encode("utf-16"), "line 3"),
        ("a.csv", 'Plan, Price, Seats\nZoë, "1,5 €", 1\nPlan,Price,Seats\nStudio, $55, 30'.encode("cp1252"), "line 4"),
        ("a.tsv", 'Plan\tPrice\tSeats\n"Solo\t$9\t1\nStudio\t$55\t30', "line 3"),
    ],
)
def test_a_cell_is_shown_in_its_row_with_its_headers(name, content, place):
    location = found(name, content, "30")
    assert (location.sentence, location.place) == ("Plan: Studio; Price: $55; Seats: 30", place)


def test_stacked_headers_add_up_and_a_cell_is_read_with_them():
    page = "<h1>Sales</h1><table><caption>Mills</caption><tr><th rowspan=2>Site<th colspan=2>2024<tr><th>Q1<th>Q2"
    *_, passage = read("a.html", f"{page}<tr><td>Orrin<td>5<td>7").passages()
    assert passage.text == "Sales. Mills.\nSite is Orrin, the 2024 Q1 of Orrin is 5, the 2024 Q2 of Orrin is 7."


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ("Account,77\n\nDay,Payee,Site,Sum\n3 May,Kel,Orrin,30", "Day: 3 May; Payee: Kel; Site: Orrin; Sum: 30"),
        ("Site,1/5/24,1/6/24\nOrrin,5,30", "Site: Orrin; 1/5/24: 5; 1/6/24: 30"),
        (",5 kg,10 kg\nNear,4,8\nFar,9,30", "Far; 5 kg: 9; 10 kg: 30"),
        (
            ",2023,,2024,\nSite,Q1,Q2,Q1,Q2\nOrrin,1,2,3,30",
            "Site: Orrin; 2023 Q1: 1; 2023 Q2: 2; 2024 Q1: 3; 2024 Q2: 30",
        ),
        ("Ada,Leeds,12\nTom,Cork,30", "Tom; Cork; 30"),
    ],
)
def test_an_unmarked_header_is_found_by_its_looks(content, row):
    assert found("a.csv", content, "30").sentence == row


def test_two_columns_without_a_header_are_keys_and_values():
    table = "<table><tr><td>Carrier<td>Kel Freight<tr><td>Driver<td>Ada Fenn<tr><td>Weight<td>84 kg"
    assert found("a.html", table, "Ada").sentence == "Driver: Ada Fenn"


def test_the_end_of_a_very_long_markdown_table_keeps_its_heading_headers_and_line():
    text = "# Plans\n\n|Plan|Seats|\n|-|-|\n" + "|Solo|1|\n" * 5001 + "|Studio|30|"
    assert tuple(vars(found("a.md", text, "30")).values()) == ("line 5006", "Plans", "Plan: Studio; Seats: 30")


def test_a_quote_that_swallows_rows_is_reported():
    with pytest.raises(InputError, match=r"a\.csv: line 2: .* never closed"):
        read("a.csv", 'Plan,Seats\n"Solo,1\nStudio,30\n')


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.txt",
            "Guide\n=====\n\nRent\n----\n\nIt is low.\n\nTravel\n------\n\nWe fly. Book with Tripwell. Be early.",
        ),
        ("a.txt", "Guide\n\nRent\n\nIt is low.\n\nTravel\n\nWe fly. Book with Tripwell."),
        ("a.md", "---\ntitle: 'Guide'\nowner: Ada\n---\n## Rent\n## Travel {#travel}\nWe fly. Book with\nTripwell."),
        ("a.html", "<title>Guide</title><h1>Guide</h1><h2>Travel<a href=#t>¶</a></h2><p>We fly. Book with Tripwell."),
        ("a.html", "<h1>Guide</h1><p><b>Travel</b><p>Book with Tripwell."),
    ],
)
def test_an_answer_knows_its_headings_and_sentence(name, content):
    location = found(name, content, "Tripwell")
    assert (location.heading, location.sentence) == ("Guide > Travel", "Book with Tripwell.")


def test_a_long_list_is_read_with_the_words_that_lead_in_to_it():
    items = "".join(f"  - Fault number {number} of the roof\n" for number in range(100))
    *_, last = read("a.md", f"# Cover\n\nRead this. We do not pay for:\n\n- Storms\n{items}").passages()
    assert last.text.startswith("Cover. We do not pay for: Storms.\nFault")


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<ul><li>Ada Fenn<li>Tom Reed</ul>Cor<b>vel</b> <x-y>mill</x-y>", ["Ada Fenn", "Tom Reed", "Corvel mill"]),
        ("Ada Fenn<br>Tom Reed<br>Built by<br>Ines Moss", ["Ada Fenn", "Tom Reed", "Built by Ines Moss"]),
        ("<a href=a>Ada Fenn</a><a href=t>Tom Reed</a>", ["Ada Fenn Tom Reed"]),
        ("<style>.n{display:block}</style><i class=n>Ada</i><i class=n>Tom</i>", ["Ada", "Tom"]),
        ("<style>.x{display:none}.x.on{display:block}</style><p class=x>No<p class='x on'>Yes", ["Yes"]),
        ("<style>.c1{text-decoration:line-through}</style><i class=c1>No</i>Yes", ["Yes"]),
        ("<p hidden>No<p style='DISPLAY: none'>No<p><s>No</s>Yes<template>No</template><!-- No -->", ["Yes"]),
        ("<body style=display:none><details><summary>Why?</summary>Yes</details>", ["Why?", "Yes"]),
        (
            "In 1821<sup>3</sup>,<sup>[a]</sup> the 2<sup>nd</sup> had 10<sup>3</sup> m<sup>2</sup>",
            ["In 1821, the 2nd had 10³ m²"],
        ),
        (
            "<nav><a href=a>Home</a></nav><div class=nav-content>A long text, with <a href=b>a link</a>",
            ["A long text, with a link"],
        ),
        ("<a href=a>Home</a> | <a href=b>Shop</a> | <a href=c>Help</a><ul><li><a href=#r>Rent</a></ul>Yes", ["Yes"]),
        ("<label>Name:</label><input value=Ada><input type=password value=No>", ["Name: Ada"]),
        ("<meta charset=koi8-r>Ада".encode("koi8-r"), ["Ада"]),
        ("Zoë 👨‍💻", ["Zoë 👨‍💻"]),
    ],
)
def test_html_is_read_as_a_browser_shows_it(page, expected):
    assert parts("a.html", page) == expected


def test_a_long_page_is_read_the_same_in_pieces(monkeypatch):
    rows = "".join(f"<tr><td>Mill {n}<td><p>Ada<p class=x>No<td>{n}\n" for n in range(40))
    rows = f"{rows}<!--{rows[:300]}-->{rows}"
    items = "".join(f"<li>Weir {n}<ul><li>Old</ul>\n" for n in range(40))
    table = f"<table><tr><th>Name<th>By<th>Rent\n{rows}</table>"
    page = f"<style>\n.x{{display:none}}</style><table><tr><td><h1>A</h1>{table}</table>"
    page += f"<div hidden>{table}</div><ul>{items}</ul>Zoë"

    def everything():
        document = read("a.html", page)
        return [(passage, document.excerpt(passage)) for passage in document.passages()]

    whole = everything()
    monkeypatch.setattr(html_pieces, "_PIECE_BYTES", 100)
    assert len(list(html_pieces.parsed_pieces(page.encode()))) > 20
    assert everything() == whole


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Date:** 3 June\n**Carrier:** Kel", ["Date: 3 June", "Carrier: Kel"]),
        ("In 1821[^a] ![logo](a.png)<span hidden>No</span>\n\n[^a]: Or so.", ["In 1821", "Or so."]),
        ("<div hidden>\n\nNo\n\n</div>\n\n<!-- No\n\nNo -->\nYes <del>No", ["Yes"]),
        ("Use <script> or <title> with care.\n\nYes", ["Use <script> or <title> with care.", "Yes"]),
        ("---\n\nNot front matter\n\n---\nYes", ["Not front matter", "Yes"]),
    ],
)
def test_markdown_is_read_as_it_is_shown(text, expected):
    assert parts("a.md", text) == expected


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.md", "Zoë\n\n```c\none\ntwo\n```\n", "line 5"),
        ("a.md", "---\r\na: b\r\n---\r\n- one\r\n  **and**\r\n  two", "line 6"),
        ("a.html", "<p\nclass=a>Zero</p><!--\n--><p>one\n<b>and</b>\n two", "line 5"),
        ("a.html", "<p>Zero<pre>\none\ntwo</pre>", "line 3"),
        ("a.html", "\n<p>one <!--\n--> two", "line 3"),
    ],
)
def test_a_word_has_the_number_of_its_own_line(name, content, place):
    assert found(name, content, "two").place == place


def test_an_email_gives_its_headers_one_body_and_its_attachments():
    forwarded = EmailMessage()
    forwarded.set_content("> The weir was built by\n> Tom Reed.", charset="koi8-r", cte="base64")
    message = EmailMessage()
    message["From"], message["Subject"] = "Renée Müller <r@example.org>", "Mühle"
    message.set_content("Built in 1821.")
    message.add_alternative("<p>Built in <b>1821</b>.", subtype="html")
    message.add_attachment("Plan;Seats;Site\nZoë;30;Orrin", subtype="csv", filename="plans.csv", charset="cp1252")
    message.add_attachment(b"\x89PNG\0", "image", "png", filename="scan.png")
    message.add_attachment(forwarded, filename="old.eml")
    content = message.as_bytes()
    document = read("a.eml", content)
    assert document.text.count("1821") == 1
    assert document.notices == [
        "attachment scan.png was left out: this is a picture, which is not read; any text in it needs OCR first"
    ]
    assert [tuple(vars(found("a.eml", content, words)).values()) for words in ("Renée", "1821", "30", "Tom")] == [
        ("header 1", "Mühle", "From: Renée Müller <r@example.org>"),
        ("body line 1", "Mühle", "Built in 1821."),
        ("attachment plans.csv, line 2", "plans.csv", "Plan: Zoë; Seats: 30; Site: Orrin"),
        ("attachment old.eml, body line 2", "old.eml", "The weir was built by Tom Reed."),
    ]
