import tracemalloc

import pytest
from records.people import LAYOUTS, TABLE, facts, page, people, person, site, values


@pytest.mark.parametrize("count", [1, 8])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_site_gives_back_its_records(ask, layout, count):
    assert values(ask(site(people(count), LAYOUTS[layout]))) == people(count)


@pytest.mark.parametrize("wrapper", ["<div class=card><h3>{}</h3>{}</div>", "<h3>{}</h3>{}"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_several_records_on_a_page(ask, layout, wrapper):
    wanted = people(4)
    del wanted[1]["Born"]
    body = "".join(wrapper.format(r["name"], LAYOUTS[layout](facts(r))) for r in wanted)
    assert values(ask({"https://who.example/all": page("All", f"<h2>Everybody</h2>{body}")})) == wanted


def test_a_row_for_each_record_and_an_empty_cell(ask):
    wanted = people(4)
    wanted[1]["Occupation"] = ""
    rows = "".join("<tr>" + "".join(f"<td>{v}</td>" for v in r.values()) + "</tr>" for r in wanted)
    head = "".join(f"<th>{label}</th>" for label in ["Person", *facts(wanted[0])])
    found = values(ask({"https://who.example/all": f"<h1>All</h1><table><thead><tr>{head}</thead>{rows}</table>"}))
    assert found == [{"Person": r["name"], **{k: v for k, v in r.items() if v}} for r in wanted]


def lone(ask, body, labels=("Born", "Occupation", "Height")):
    (found,) = values(ask({"https://who.example/a": f"<h1>Ada Quill</h1>{body}"}, labels))
    return found


def with_row(ask, row):
    return lone(ask, TABLE(facts(person(0))).replace("</table>", f"{row}</table>"))


@pytest.mark.parametrize(
    ("html", "value"),
    [
        ("<ul><li>Oboe<li>Harp</ul>", ["Oboe", "Harp"]),
        ("Oboe<br>Harp", ["Oboe", "Harp"]),
        ("<a href=1>Oboe</a>, <a href=2>Harp</a> and <a href=3>Lute</a>", ["Oboe", "Harp", "Lute"]),
        ("<span>Oboe</span> <span>Harp</span>", ["Oboe", "Harp"]),
        ("Oboe / Harp", ["Oboe", "Harp"]),
        ("双簧管、竖琴", ["双簧管", "竖琴"]),
        ("Early:<br>Oboe<br>Late:<br>Harp", ["Oboe", "Harp"]),
        ("Oboe<br>(until 1950)", "Oboe (until 1950)"),
        ("May 4, 1950", "May 4, 1950"),
        ("1.320,00", "1.320,00"),
        ("AB -", "AB -"),
        ("12 km<sup>2</sup>", "12 km²"),
        ("Oboe<sup><a href=#n>[1]</a></sup><sup>b</sup>", "Oboe"),
        ("Oboe[2]", "Oboe"),
        ("<span style='display:none'>007</span>Oboe <a href=#>more</a>", "Oboe"),
        ("Suite: The Return, 10:30", "Suite: The Return, 10:30"),
    ],
)
def test_values(ask, html, value):
    assert with_row(ask, f"<tr><th>Plays</th><td>{html}</td></tr>")["Plays"] == value


@pytest.mark.parametrize(
    "rows",
    [
        "<tr><th colspan=2>Estate<tr><td>• Land<td>4 ha<tr><td>• Water<td>1 ha",
        "<tr><th colspan=3>Estate<tr><td>-<td>Land<td>4 ha<tr><td>-<td>Water<td>1 ha",
        "<tr><th rowspan=2>Estate<th>Land<td>4 ha<tr><th>Water<td>1 ha",
        "<tr><th>Estate<td><table><tr><th>Land<td>4 ha<tr><th>Water<td>1 ha</table>",
    ],
)
def test_nested_labels_in_tables(ask, rows):
    assert with_row(ask, rows) == {**person(0), "Estate | Land": "4 ha", "Estate | Water": "1 ha"}


@pytest.mark.parametrize(
    "body",
    [
        "<dl><dt>Born<dd>1900<dt>Occupation<dd>Potter<dt>Height<dd><dl><dt>Metric<dd>150<dt>Imperial<dd>59</dl></dl>",
        "<ul><li>Born: 1900<li>Occupation: Potter<li>Height:<ul><li>Metric: 150<li>Imperial: 59</ul></ul>",
    ],
)
def test_nested_labels_in_lists(ask, body):
    facts = {"Born": "1900", "Occupation": "Potter", "Height | Metric": "150", "Height | Imperial": "59"}
    assert lone(ask, body) == {"name": "Ada Quill", **facts}


def test_a_label_under_two_headings_takes_them(ask):
    found = with_row(ask, "<tr><th colspan=2>Mother<tr><th>Age<td>61<tr><th colspan=2>Father<tr><th>Age<td>64")
    assert found == {**person(0), "Mother | Age": "61", "Father | Age": "64"}


def test_a_repeated_label_gives_a_list(ask):
    assert with_row(ask, "<tr><th>Child<td>Bo<tr><th>Child<td>Jo")["Child"] == ["Bo", "Jo"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_empty_value_takes_nothing_from_its_neighbour(ask, layout):
    records = people(8)
    records[2]["Height"] = ""
    assert values(ask(site(records, LAYOUTS[layout]))) == [{k: v for k, v in r.items() if v} for r in records]


def test_padded_chinese_labels(ask):
    body = "<p>◎片　　名　山间<br>◎年　　代　1994<br>◎上映日期　1994-05-18<br>◎导　　演　林小川<br>"
    body += "◎主　　演　王一<br>　　　　李二<br>◎片　　长　132分钟</p>"
    assert values(ask({"https://ying.example/1": body}, ["导演", "主演|演员", "片长", "上映日期"])) == [
        {
            "name": "山间",
            "片名": "山间",
            "年代": "1994",
            "上映日期": "1994-05-18",
            "导演": "林小川",
            "主演": ["王一", "李二"],
            "片长": "132分钟",
        }
    ]


def test_a_label_called_name(ask):
    body = "<h1>Register</h1><p>name: Ada Quill<br>Born: 1900<br>Occupation: Potter<br>Height: 150</p>"
    (found,) = values(ask({"https://who.example/1": body}))
    assert (found["name"], found["Name"]) == ("Ada Quill", "Ada Quill")


def test_the_name_from_the_title_alone(ask):
    pages = {
        f"https://who.example/{n}": page(r["name"], "<h2>Facts</h2>" + TABLE(facts(r))) for n, r in enumerate(people(5))
    }
    assert values(ask(pages)) == people(5)


def test_help_text_that_the_template_repeats_is_no_value(ask):
    def layout(facts):
        row = "<dt>{0}</dt><dd><span class=help>What the register's clerks wrote down under {0}.</span> {1}</dd>"
        return f"<dl>{''.join(row.format(*pair) for pair in facts.items())}</dl>"

    assert values(ask(site(people(6), layout))) == people(6)


def test_the_template_shows_facts_in_a_second_box(ask):
    def layout(facts):
        side = "".join(f"<div><h5>{label}</h5><p>{facts.pop(label)}</p></div>" for label in ("Spouse", "Home town"))
        return f"{TABLE(facts)}<aside>{side}</aside>"

    assert values(ask(site(people(6), layout), ["Born", "Occupation", "Height"])) == people(6)


def test_a_row_of_numbers_among_the_facts_is_no_pairs(ask):
    rows = "<tr><th colspan=4>Races<tr><td>North<td>1,500<td>4,921<td>Track<tr><td>04/22<td>800<td>2,625<td>Grass"
    assert with_row(ask, rows) == person(0)


def test_labels_in_an_aside_end_with_it(ask):
    def aside(known):
        born, height = f"<a href=/b>Born</a>: <b>{known['Born']}</b>", "<a href=/h>Height</a>: <b>2 m (est.)</b>"
        return f"<p><b>She</b> ({born}, {height}) won.</p>"

    found = values(ask(site(people(8), aside), ("Born", "Height")))
    assert found == [{"name": r["name"], "Born": r["Born"], "Height": "2 m (est.)"} for r in people(8)]


def test_given_labels_in_a_markup_of_their_own_inside_the_table(ask):
    def with_line(known):
        line = f"<a href=/o>Occupation</a>: {known.pop('Occupation')} – <a href=/s>Spouse</a>: {known.pop('Spouse')}"
        return TABLE(known).replace("<table>", f"<table><tr><th colspan=2>{line}</th></tr>")

    assert values(ask(site(people(8), with_line))) == people(8)


def test_a_column_of_names_names_a_row_before_the_first_column_does(ask):
    lines = [["Home town", "Member name", "Born", "Occupation", "Height"]]
    lines += [[r["Home town"], r["name"], r["Born"], r["Occupation"], r["Height"]] for r in people(5)]
    html = "".join("<tr>" + "".join(f"<t{'dh'[not n]}>{cell}" for cell in line) for n, line in enumerate(lines))
    found = values(ask({"https://who.example/all": f"<table>{html}</table>"}))
    assert [r["name"] for r in found] == [r["name"] for r in people(5)]


@pytest.mark.parametrize("heading", ["<span>[<a href=/e>edit</a>]</span> {}", "{}<span>[<a href=/e>Edit</a>]</span>"])
def test_a_control_in_a_heading_is_no_part_of_a_name(ask, heading):
    body = "".join(f"<h3>{heading.format(r['name'])}</h3>{TABLE(facts(r))}" for r in people(4))
    assert values(ask({"https://who.example/all": page("All", body)})) == people(4)


@pytest.mark.parametrize(
    ("html", "value"),
    [
        ("<a href=1>Oboe</a> - <a href=2>Harp</a> - <a href=3>Lute</a>", ["Oboe", "Harp", "Lute"]),
        ("<time>May</time> - <time>June</time>", "May - June"),
        ("<a href=1>Honolulu</a>, U.S.", "Honolulu, U.S."),
        ("<a href=1>May 4</a>, <a href=2>1950</a>", "May 4, 1950"),
        ("<a href=/album>More</a>", "More"),
        ("{{ person.plays }}", None),
        ("Oboe {{ note }}", "Oboe"),
    ],
)
def test_what_is_a_member(ask, html, value):
    assert with_row(ask, f"<tr><th>Plays</th><td>{html}</td></tr>").get("Plays") == value


@pytest.mark.parametrize(
    "body",
    [
        "<p>- Born: 1900<br>- Occupation: Potter<br>- Height: 150</p>",
        "<table><tr><td>Born: 1900 | Occupation: Potter | Height: 150</table>",
        "<div><h4>Born</h4><ul><li>1900</ul><h4>Occupation</h4><ul><li>Potter</ul><h4>Height</h4><ul><li>150</ul></div>",
        "<table><tr><th>Born<td>1900<tr><td colspan=2><table><tr><th>Occupation<td>Potter<tr><th>Height<td>150",
        "<div><p><i>Born:</i> 1900<p><i>Occupation:</i> Potter<p><i>Height:</i> 150</div>",
    ],
)
def test_other_layouts(ask, body):
    assert lone(ask, body) == {"name": "Ada Quill", "Born": "1900", "Occupation": "Potter", "Height": "150"}


def test_a_label_that_another_follows_at_once_heads_it(ask):
    def rows(group):
        return f"<div><b class=g>{group}:</b> <b>Town:</b> 1</div><div><b>Land:</b> 2</div>"

    body = "<div><p>Born: 1900<p>Occupation: Potter<p>Height: 150"
    found = lone(ask, f"{body}<div><b>Taxes:</b><div>{rows('Paid')}{rows('Owed')}</div></div></div>")
    assert found["Taxes | Owed | Land"] == "2" and found["Taxes | Paid | Town"] == "1"


def with_traits(count):
    return person(0) | {f"Trait {''.join(chr(97 + int(d)) for d in str(n))}x": f"{n} g" for n in range(count)}


@pytest.mark.parametrize("layout", ["th and td", "definition list", "bold lines", "plain paragraphs", "spans"])
def test_a_page_with_thousands_of_labels(ask, layout):
    record = with_traits(2000)
    assert values(ask(site([record], LAYOUTS[layout]))) == [record]


@pytest.mark.parametrize("layout", ["th and td", "definition list", "bold lines", "flat boxes"])
def test_memory_is_linear_in_a_pages_labels(ask, layout):
    def peak(count):
        tracemalloc.start()
        try:
            assert len(ask(site([with_traits(count)], LAYOUTS[layout])).columns) > count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(10)  # What a first run imports is no part of the measure.
    assert peak(1200) < 6 * peak(300)
