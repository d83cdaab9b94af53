"""Word, PowerPoint and Excel files are read as their programs show them."""

import contextlib
import datetime
import io
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from mc_reader import InputError
from mc_reader.documents.extraction import read_document
from mc_reader.documents.office.number_formats import shown
from mc_reader.documents.office.sheets import sheets

NAMESPACES = " ".join(f'xmlns:{prefix}="urn:{prefix}"' for prefix in ("w", "p", "a", "r", "mc"))


def package(main, parts, links):
    """`links` has, for a part, the kind and the target of each link. A target is also its link's id."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml.replace(">", f" {NAMESPACES}>", 1))
        for name, targets in {"": [("officeDocument", main)], **links}.items():
            folder, _, file = name.rpartition("/")
            listed = "".join(f'<Relationship Id="{to}" Type="urn:x/{kind}" Target="{to}"/>' for kind, to in targets)
            archive.writestr(f"{folder}/_rels/{file}.rels".lstrip("/"), f"<Relationships>{listed}</Relationships>")
    return content.getvalue()


def word(body, **others):
    parts = {f"word/{kind}.xml": f"<w:root>{xml}</w:root>" for kind, xml in others.items()}
    parts["word/document.xml"] = f"<w:document><w:body>{body}</w:body></w:document>"
    links = {"word/document.xml": [(kind, f"{kind}.xml") for kind in others]}
    return read_document("a.docx", package("word/document.xml", parts, links))


def run(text, looks=""):
    return f"<w:r><w:rPr>{looks}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, looks=""):
    return f"<w:p><w:pPr>{looks}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def row(*cells):
    """A cell is its text, or its content and its properties."""
    pairs = [(cell, "") if isinstance(cell, str) else cell for cell in cells]
    return f"<w:tr>{''.join(f'<w:tc><w:tcPr>{looks}</w:tcPr>{paragraph(text)}</w:tc>' for text, looks in pairs)}</w:tr>"


def found(document, words):
    start = document.text.index(words)
    return document.locate(start, start + len(words))


def test_headings_are_known_in_any_language_and_through_styles_based_on_them():
    styles = '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
    styles += '<w:style w:styleId="Zwei"><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>'
    styles += '<w:style w:styleId="Eigen"><w:basedOn w:val="Zwei"/></w:style>'
    body = paragraph("Mills", '<w:pStyle w:val="berschrift1"/>') + paragraph("Orrin", '<w:pStyle w:val="Eigen"/>')
    body += paragraph(run("History", "<w:b/>")) + paragraph("Ada built it.")
    location = found(word(body, styles=styles), "Ada")
    assert (location.heading, location.place) == ("Mills > Orrin > History", "paragraph 4")


@pytest.mark.parametrize(
    "middle",
    [
        f"<w:del><w:r><w:delText>1750</w:delText></w:r></w:del><w:ins>{run('1821')}</w:ins>",
        f"<w:moveFrom>{run('1750')}</w:moveFrom><w:moveTo>{run('1821')}</w:moveTo>",
        run("1750", "<w:strike/>") + run("1821", '<w:strike w:val="0"/>'),
        run("1750", "<w:vanish/>") + run("1821", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>"),
        run("1821") + run("3", '<w:vertAlign w:val="superscript"/>'),
        f"<w:r><w:instrText>REF year</w:instrText></w:r><w:hyperlink>{run('18') + run('21')}</w:hyperlink>",
        f"<w:sdt><w:sdtContent>{run('1821')}</w:sdtContent></w:sdt>",
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click')}</w:sdtContent></w:sdt>{run('1821')}",
    ],
)
def test_a_paragraph_has_only_the_text_that_holds_now(middle):
    assert word(paragraph(run("Built in ") + middle + run("."))).text == "Built in 1821."


def test_deleted_paragraph_ends_and_rows_are_gone():
    body = paragraph("Built by ", "<w:rPr><w:del/></w:rPr>") + paragraph("Ada.")
    body += f"<w:tbl>{row('Old', '1').replace('<w:tr>', '<w:tr><w:trPr><w:del/></w:trPr>')}</w:tbl>"
    assert word(body).text == "Built by Ada."


def test_notes_text_boxes_and_headers_are_read_once_and_outside_the_sentence():
    box = f"<w:txbxContent>{paragraph('In a box.')}</w:txbxContent>"
    box = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    body = paragraph(run("Built in 1821") + f'<w:r><w:footnoteReference w:id="2"/>{box}</w:r>' + run(" by Ada."))
    document = word(
        body,
        footnotes=f'<w:footnote w:id="2">{paragraph("See the records.")}</w:footnote>',
        header=paragraph("Orrin Trust") + paragraph("Page 1 of 9"),
        comments=paragraph("Is this right?"),
    )
    assert document.text.split("\n\n") == ["Orrin Trust", "Built in 1821 by Ada.", "See the records.", "In a box."]
    assert document.notices == ["its comments are left out"]


def test_clauses_get_the_numbers_that_word_shows():
    levels = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")]
    numbering = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (form, text) in enumerate(levels)
    )
    numbering = f'<w:abstractNum w:abstractNumId="7">{numbering}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>'
    item = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr>'
    body = "".join(paragraph("x", item.format(depth)) for depth in (0, 1, 1, 2, 2, 0, 1))
    assert word(body, numbering=numbering).text.split()[::2] == ["1.", "1.1", "1.2", "(i)", "(ii)", "2.", "2.1"]


def test_merged_cells_in_word_belong_to_each_row_and_column():
    rows = row("Site", "Job", "Cost") + row(("Mill", '<w:vMerge w:val="restart"/>'), "Roof", "900")
    rows += row(("", "<w:vMerge/>"), "Gate", "40") + row(("Total", '<w:gridSpan w:val="2"/>'), "940")
    document = word(f"<w:tbl>{rows}</w:tbl><w:tbl>{row('Chair', 'Ada')}</w:tbl>")
    assert found(document, "Gate").sentence == "Site: Mill; Job: Gate; Cost: 40"
    assert found(document, "940").sentence == "Site: Total; Cost: 940"
    assert "Job" not in found(document, "Ada").sentence


def shape(text, placeholder="", top=None):
    mark = f'<p:ph type="{placeholder}"/>' if placeholder else ""
    place = "" if top is None else f'<p:spPr><a:xfrm><a:off x="0" y="{top}"/></a:xfrm></p:spPr>'
    body = f"<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody>"
    return f"<p:sp><p:nvSpPr><p:nvPr>{mark}</p:nvPr></p:nvSpPr>{place}{body}</p:sp>"


def deck(*slides, notes="", **drawn):
    names = [f"s{9 - index}.xml" for index in range(len(slides))]
    listed = "".join(f'<p:sldId id="256" r:id="{name}"/>' for name in names)
    parts = {"ppt/presentation.xml": f"<p:presentation><p:sldIdLst>{listed}</p:sldIdLst></p:presentation>"}
    for name, (shapes, show) in zip(names, slides, strict=True):
        parts[f"ppt/{name}"] = f'<p:sld show="{show}"><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>'
    parts["ppt/notes.xml"] = f"<p:notes>{shape(notes, 'body')}{shape('1', 'sldNum')}</p:notes>"
    links = {"ppt/presentation.xml": [("slide", name) for name in names], "ppt/s9.xml": [("notesSlide", "notes.xml")]}
    parts |= {f"ppt/{name}": xml for name, xml in drawn.items()}
    links["ppt/s9.xml"] += [("drawn", name) for name in drawn]
    return read_document("a.pptx", package("ppt/presentation.xml", parts, links))


def test_slides_are_read_in_the_order_shown_with_their_titles_and_notes():
    first = shape("Low.", top=900_000) + f"<p:grpSp>{shape('High.', top=9)}</p:grpSp>" + shape("Mills", "title")
    slides = (first + shape("1", "sldNum"), 1), (shape("Secret."), 0), (shape("Untitled."), 1), ("<p:pic/>", 1)
    document = deck(*slides, notes="Say this.")
    assert document.text.split("\n\n") == ["Mills", "High.", "Low.", "Say this.", "Slide 3", "Untitled."]
    assert (found(document, "Say").place, found(document, "Say").heading) == ("notes of slide 1", "Mills")
    assert document.notices == ["slide 2 is hidden, and left out", "slide 4 is only an image"]


def test_merged_cells_on_a_slide_belong_to_each_row():
    rows = [[("Site", ""), ("Job", ""), ("Cost", "")], [("Mill", 'rowSpan="2"'), ("Roof", ""), ("900", "")]]
    rows.append([("", 'vMerge="1"'), ("Gate", ""), ("40", "")])
    cell = "<a:tc {1}><a:p><a:r><a:t>{0}</a:t></a:r></a:p></a:tc>"
    table = "".join(f"<a:tr>{''.join(cell.format(*each) for each in cells)}</a:tr>" for cells in rows)
    graphic = f"<a:graphic><a:graphicData><a:tbl>{table}</a:tbl></a:graphicData></a:graphic>"
    document = deck((f"<p:graphicFrame>{graphic}</p:graphicFrame>", 1))
    assert found(document, "Gate").sentence == "Site: Mill; Job: Gate; Cost: 40"


def test_a_charts_values_and_a_diagrams_text_are_read():
    points = "".join(f'<pt idx="{index}"><v>{{}}</v></pt>' for index in range(2))
    series = f"<tx><ref><v>Share</v></ref></tx><cat>{points.format('North', 'South')}</cat>"
    series += f"<val><formatCode>0%</formatCode>{points.format(0.25, 0.75)}</val>"
    frame = "<p:graphicFrame><a:graphic><a:graphicData>{}</a:graphicData></a:graphic></p:graphicFrame>"
    shapes = frame.format('<chart r:id="chart"/>') + frame.format('<relIds r:dm="steps"/>')
    steps = "<data><pt><a:p><a:r><a:t>Grind</a:t></a:r></a:p></pt></data>"
    document = deck((shapes, 1), chart=f"<chart><ser>{series}</ser></chart>", steps=steps)
    assert " ".join(document.text.split()) == "Slide 1 North Share: 25% South Share: 75% Grind"


def workbook(fill, **options):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, **options}) as book:
        fill(book, book.add_worksheet("Costs"))
    return content.getvalue()


@pytest.mark.parametrize("from_1904", [False, True])
def test_a_sheet_is_read_as_excel_shows_it(from_1904):
    def fill(book, sheet):
        sheet.write("B1", "Repairs")
        sheet.write_row("B3", ["Site", "Job", "Old cost", "Cost", "Due"])
        sheet.merge_range("B4:B6", "Mill")
        for number, job in ((4, "Roof"), (6, "Gate")):
            sheet.write_row(f"C{number}", [job, 7])
            sheet.write(f"E{number}", 1250.5, book.add_format({"num_format": '"£"#,##0.00'}))
            sheet.write(f"F{number}", datetime.date(2025, 7, number), book.add_format({"num_format": 14}))
        sheet.set_column("D:D", None, None, {"hidden": True})
        sheet.write_row("B9", ["Name", "Age"])
        sheet.write_row("B10", ["Ada", 61])
        sheet.write_row("B11", ["Tom", 34])
        sheet.insert_textbox("H1", "Ask Olive.")
        book.add_worksheet("Wages").write("A1", "Secret")
        book.worksheets()[1].hide()

    document = read_document("a.xlsx", workbook(fill, date_1904=from_1904))
    location = found(document, "Gate")
    assert location.sentence == "Site: Mill; Job: Gate; Cost: £1,250.50; Due: 2025-07-06"
    assert location.place == "sheet Costs, row 6"
    assert found(document, "Tom").sentence == "Name: Tom; Age: 34"
    assert found(document, "Olive").place == "sheet Costs, text box 1"
    assert "Secret" not in document.text
    assert document.notices == [
        "the hidden rows and columns of sheet Costs are left out",
        "sheet Wages is hidden, and left out",
    ]


def test_rows_that_a_filter_hides_for_the_moment_are_read():
    def fill(_, sheet):
        sheet.write_column("A1", ["Name", "Ada", "Tom"])
        sheet.autofilter("A1:A3")
        sheet.filter_column("A", "x == Ada")
        sheet.set_row(2, options={"hidden": True})

    assert "Tom" in read_document("a.xlsx", workbook(fill)).text


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (1821, "General", "1821"),
        (0.1 + 0.2, "General", "0.3"),
        (2.675, "0.00", "2.68"),
        (0.075, "0.0%", "7.5%"),
        (-1234.5, "#,##0.00;[Red](#,##0.00)", "(1,234.50)"),
        (-5, '"$"#,##0', "-$5"),
        (0, '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)', "$-"),
        (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
        (2_400_000, '0.0,,"m"', "2.4m"),
        (501, "00000", "00501"),
        (2125550147, "[<=9999999]###-####;(###) ###-####", "(212) 555-0147"),
        (12345, "0.00E+00", "1.23E+04"),
        (2.75, "# ?/?", "2 3/4"),
        (45846.6, "[$-F800]dddd, mmmm d, yyyy", "Tuesday, July 8, 2025"),
        (45846.6, "dd/mm/yy h:mm AM/PM", "08/07/25 2:24 PM"),
        (-1.5, "[h]:mm", "-36:00"),
    ],
)
def test_a_number_is_shown_in_its_format(value, code, expected):
    assert shown(value, code) == expected


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.floats(allow_nan=False, allow_infinity=False) | st.floats(0, 50_000),
    st.lists(st.sampled_from([*'0#?.,%/;"\\_*[]@ ymdhs9', "E+", "AM/PM", "[h]", "[<5]", "General"])).map("".join),
)
def test_any_format_shows_any_number(value, code):
    assert len(shown(value, code)) < 5000


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1).filter(str.strip), min_size=1, max_size=4))
def test_text_in_cells_comes_back_as_it_was_written(texts):
    content = workbook(lambda _, sheet: [sheet.write_string(2, at, text) for at, text in enumerate(texts, 1)])
    assert [list(sheet.rows) for sheet in sheets(content)] == [[(3, ["", *texts])]]


TAGS = "p r t tbl tr tc sdt sdtContent txbxContent del pPr numPr vMerge gridSpan footnoteReference br tab ddList"
ELEMENTS = st.recursive(
    st.sampled_from(["<w:t>Ada: 1</w:t>", "<w:t> </w:t>", row("a", "b"), paragraph("c")]),
    lambda inner: st.builds(
        lambda tag, value, children: f'<w:{tag} w:val="{value}" w:id="1">{"".join(children)}</w:{tag}>',
        st.sampled_from(TAGS.split()),
        st.sampled_from(["1", "-3", "999999999", "x"]),
        st.lists(inner, max_size=3),
    ),
    max_leaves=12,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(ELEMENTS)
def test_any_arrangement_of_words_elements_is_read_or_refused(body):
    with contextlib.suppress(InputError):
        document = word(body, footnotes=f'<w:footnote w:id="1">{body}</w:footnote>')
        assert document.text or document.notices


def test_damage_and_endless_nesting_are_named():
    with pytest.raises(InputError, match=r"a\.docx: the file is damaged"):
        word("<w:p>")
    with pytest.raises(InputError, match="nesting is over the limit"):
        word("<w:sdt>" * 200 + "</w:sdt>" * 200)
