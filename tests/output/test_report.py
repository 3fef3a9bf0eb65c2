import tomllib

import pytest

from gleanery import Result
from gleanery.output import report
from gleanery.output.origin import Origin
from gleanery.results import Evidence, Findings, Pattern, Place, Row
from gleanery.tabular import Table, read_table

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect


def film(title, by, length, *others):
    values = {"title": title, "by": by, "length": length}
    places = {"length": Place(3, "dl > dd", "Runtime:", "in colour", "Runtime")}
    first = Evidence(f"https://a.example/{title}", values, "a.example", date="2026-01-02", pattern="p", places=places)
    rest = [Evidence("https://b.example/", {"title": title, "length": other}, "b.example") for other in others]
    return Row(values, 0.9, [first, *rest])


FILMS = Findings(
    ["title", "by", "length"],
    [
        film("Fargo", ["Joel Coen", "Ethan Coen"], "98 min", "1 h 38 min", "101 min"),
        film("Amélie", "Jeunet", "2 h", "120 min"),
        film("=Heat", 'Mann, "M"', None),
        film("Brazil", "Gilliam", "142 min"),
    ],
    ["Four films were found."],
    [Pattern("p", "rows", "a.example", "length follows “Runtime”", 0.95, 4)],
    [1, 4],
)


@pytest.fixture
def opened(tab, tmp_path):
    """Opens the report of some findings."""
    page, path = tab(), tmp_path / "report.html"

    def open_report(findings, **options):
        Result(findings, **{"origin": Origin(findings), **options}).write(path)
        page.goto(path.as_uri())
        return page

    return open_report


def titles(page):
    return page.locator("#body .first")


def saved(page):
    page.click("#corrections")
    with page.expect_download() as download:
        page.click("#save")
    return tomllib.loads(download.value.path().read_text("utf-8"))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_search_sort_and_filter(opened):
    page = opened(FILMS)
    length = page.get_by_role("columnheader", name="length")
    for order in ("Fargo Amélie Brazil =Heat", "Brazil Amélie Fargo =Heat", "Fargo Amélie =Heat Brazil"):
        length.click()
        expect(titles(page)).to_have_text(order.split())
    page.fill("#search", "jeunet AMELIE")
    expect(titles(page)).to_have_text(["Amélie"])
    expect(page.locator("#count")).to_have_text("1 of 4 rows")
    page.select_option("#filter", "disputed")
    expect(page.locator("#nothing")).to_have_text("No row matches")
    page.fill("#search", "")
    expect(titles(page)).to_have_text(["Fargo"])


def test_a_click_shows_the_sources_and_the_disagreement(opened):
    page = opened(FILMS)
    page.get_by_role("gridcell", name="98 min sources disagree").click()
    expect(page.locator(".source.differs mark")).to_have_text(["101 min"])
    expect(page.locator(".source.same mark")).to_have_text(["98 min", "1 h 38 min"])
    source = page.locator(".source.same").first
    expect(source.locator("blockquote")).to_have_text("Runtime: 98 min in colour")
    expect(source.locator("a")).to_have_attribute("href", "https://a.example/Fargo")
    expect(source).to_contain_text("2026-01-02")
    expect(source).to_contain_text("length follows “Runtime”")


def test_a_row_merged_from_different_names_has_a_dot_and_is_found_by_each(opened):
    def river(*names, mouth):
        return Row(
            {"name": names[0], "mouth": mouth}, 1.0, [Evidence("https://a.example/", {"name": n}) for n in names]
        )

    rows = [river("Atbara", mouth="Níle"), river("Blue Nile", mouth="Khartoum"), river("Nile", "尼罗河", mouth="Sea")]
    page = opened(Findings(["name", "mouth"], rows))
    page.fill("#search", "nile")
    expect(titles(page)).to_have_text(["Nile", "Blue Nile", "Atbara"])
    expect(page.locator("#body mark")).to_have_text(["Nile", "Nile", "Níle"])
    expect(page.locator("#body .dot")).to_have_count(1)
    page.fill("#search", "罗河")
    expect(page.locator("#body .other mark")).to_have_text("罗河")
    titles(page).click()
    expect(page.locator(".source.alias")).to_contain_text("another name尼罗河")


def test_what_cannot_be_read_sorts_last_and_is_marked(opened, result_of):
    gross = ["lots", "$5–7 million", "USD 177.200.000 (in one country)", None, "$900,000 wide"]
    page = opened(result_of([{"name": str(n), "gross": text} for n, text in enumerate(gross)]).findings)
    for order in ("41203", "21403"):
        page.get_by_role("columnheader", name="gross").click()
        expect(titles(page)).to_have_text(list(order))
        expect(page.locator(".cell:has(.unread) bdi")).to_have_text(["lots"])


def test_the_view_is_filtered_exported_and_copied(opened, tmp_path):
    page = opened(FILMS)
    page.select_option("#filter", label="Disagree on length (1)")
    expect(titles(page)).to_have_text(["Fargo"])
    page.select_option("#filter", "all")
    page.select_option("#site", label="b.example (2)")
    expect(titles(page)).to_have_text(["Fargo", "Amélie"])
    page.select_option("#site", label="All sites")
    page.click("#columns")
    page.locator("#chooser").get_by_label("length").uncheck()
    press(page, "Escape")
    page.get_by_role("columnheader", name="title").click()
    page.locator("#body .box").nth(2).click()
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(tmp_path / "view.csv")
    assert '"\'=Heat"' in (tmp_path / "view.csv").read_text("utf-8")
    rows = [("=Heat", 'Mann, "M"'), ("Amélie", "Jeunet"), ("Fargo", "Joel Coen; Ethan Coen")]
    assert read_table(tmp_path / "view.csv") == Table(["title", "by"], [{"title": t, "by": by} for t, by in rows])
    page.click("#cell-1-1")
    press(page, "Control+c", "/", "Control+v")
    expect(page.locator("#search")).to_have_value("Jeunet")


def test_the_sources_have_room_in_a_small_window(opened):
    page = opened(FILMS)
    page.set_viewport_size({"width": 683, "height": 600})
    titles(page).first.click()
    expect(page.locator(".source").nth(1)).to_be_in_viewport(ratio=1)
    assert page.locator(".cards").bounding_box()["height"] > 300


def test_a_result_with_no_question_offers_no_corrections(opened):
    page = opened(FILMS, origin=None)
    titles(page).first.click()
    press(page, "x", "e")
    expect(page.locator("#sources button.link")).to_have_text(["Copy"])
    expect(page.locator("#corrections, .box")).to_have_count(0)


def test_schema_charts_and_patterns(opened):
    page = opened(FILMS)
    page.focus("#tab-table")
    press(page, "ArrowRight")
    expect(page.locator("#schema thead th")).to_have_text(["Attribute", "a.example4 rows", "b.example2 rows"])
    expect(page.locator("#schema td")).to_have_text(["✓4", "✓2", "✓4", "", "Runtime3", "✓2"])
    page.fill("#schema input", "runtime")
    expect(page.locator("#schema tbody th")).to_have_text(["length"])
    page.click("#tab-coverage")
    expect(page.locator(".bars small")).to_have_text(["100%", "100%", "75%", "100%", "50%"])
    expect(page.locator(".growth b")).to_have_text(["1", "4"])
    expect(page.locator("#coverage")).to_contain_text("Four films were found.")
    page.click("#tab-patterns")
    expect(page.locator("#patterns")).to_contain_text("length follows “Runtime”")


@pytest.mark.parametrize("typed", [False, True])
def test_rows_are_marked_by_keyboard_and_downloaded(opened, tmp_path, typed):
    page = opened(FILMS, typed=typed)
    expect(page.locator("#cell-1-2")).to_have_text("120" if typed else "2 h")
    press(page, "/", "Enter", "x", "ArrowDown", "x", "x", "ArrowDown", "ArrowRight", "Enter", "x")
    expect(page.locator("#sources h2")).to_have_text('Mann, "M"')
    press(page, "Escape")
    expect(page.locator("#sources")).to_be_hidden()
    page.reload()
    page.focus("#grid")
    press(page, "ArrowRight", "e")
    page.fill("#value", "J. Coen; E. Coen")
    press(page, "Enter")
    expect(page.locator("#cell-0-1")).to_have_text("J. Coen; E. Coen✓")
    assert saved(page) == {
        "wrong": [{"row": {"title": "Fargo"}}, {"row": {"title": "=Heat"}}],
        "right": [{"row": {"title": "Fargo"}, "column": "by", "value": ["J. Coen", "E. Coen"]}],
    }


def test_two_tabs_keep_each_other_s_marks(opened, tab):
    one, other = opened(FILMS), tab()
    other.goto(one.url)
    for page, row in ((one, 0), (other, 1), (one, 3)):
        page.locator("#body .box").nth(row).click()
    expect(other.locator("#body .wrong")).to_have_count(3)
    assert [wrong["row"]["title"] for wrong in saved(other)["wrong"]] == ["Fargo", "Amélie", "Brazil"]


def test_any_text_survives_the_corrections_file(opened, result_of):
    text = "a\"]]\n[[wrong]] \\ \x7f\x01 # ''' 😀"
    page = opened(result_of([{text: text}]).findings)
    page.click("#body .box")
    assert saved(page) == {"wrong": [{"row": {text: text}}]}


def test_text_from_pages_stays_text(opened):
    text = '</script><!--<script><img src=x onerror=alert(1)>"&amp;$script <!-- data -->'
    urls = [
        "javascript:alert(1)",
        " JavaScript:alert(1)//https://a.example",
        "data:text/html,x",
        "file:////b.example/x",
    ]
    values = {text: text, "__proto__": [text, "x"]}
    places = {text: Place(0, text, text, text, text)}
    evidence = [Evidence(url, values, text, date=text, pattern=text, places=places) for url in urls]
    pattern = Pattern(text, "rows", text, text, 1.0, 1)
    page = opened(Findings(list(values), [Row(values, 1.0, evidence)], [text], [pattern], [1]))
    titles(page).click()
    expect(page.locator(".source mark")).to_have_text([text] * len(urls))
    expect(page.locator(".url")).to_have_text(urls)
    for tab in ("schema", "coverage", "patterns"):
        page.click(f"#tab-{tab}")
        expect(page.locator(f"#{tab}")).to_contain_text(text)
    page.click("#tab-table")
    page.click("#body .box")
    page.fill("#search", "<img")
    for dialog, button in (("chooser", "columns"), ("review", "corrections")):
        page.click(f"#{button}")
        expect(page.locator(f"#{dialog}")).to_contain_text(text)
        press(page, "Escape")
    expect(page.locator("a, img")).to_have_count(0)


def test_a_long_and_wide_table_draws_only_what_is_in_sight(opened, result_of):
    items = [{"name": f"thing {n}", f"label {n % 1500}": f"value {n}"} for n in range(3000)]
    page = opened(result_of(items).findings)
    expect(page.locator("#head .cell")).to_have_text(["Wrong", "name", "Confidence", "Pages"])
    page.get_by_role("button", name="Columns (1,500 hidden)").click()
    page.get_by_role("button", name="Show all").click()
    press(page, "Escape")
    page.focus("#grid")
    press(page, "Control+End", "ArrowLeft", "ArrowLeft", "Enter")
    expect(page.locator(".cursor")).to_have_text("value 2999")
    expect(page.locator(".cursor")).to_be_in_viewport(ratio=0.95)
    expect(page.locator(".source a")).to_have_text("https://a.example/2999")
    assert page.locator(".cell").count() < 800
    page.reload()
    page.fill("#search", "thing 2345")
    expect(page.locator("#head .cell")).to_have_text(["Wrong", "name", "label 845", "Confidence", "Pages"])


def test_an_empty_report_says_why(opened):
    page = opened(Findings([], [], ["No page holds an example."]))
    expect(page.locator("#nothing")).to_contain_text("No page holds an example.")
    page.focus("#grid")
    press(page, "ArrowDown", "Enter", "x")
    for tab in ("schema", "coverage", "patterns"):
        page.click(f"#tab-{tab}")


def test_a_report_says_when_it_leaves_rows_out(opened, monkeypatch):
    monkeypatch.setattr(report, "MAX_ROWS", 2)
    with pytest.warns(UserWarning, match="best 2 of 4 rows"):
        page = opened(FILMS)
    expect(page.locator("#count")).to_have_text("2 of 4 rows")
