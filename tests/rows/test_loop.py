import weakref

import msgspec
import pytest
from bridges import BRIDGES, PAIRS, details, listing, page, table

from gleanery.errors import InputError, UsageError
from gleanery.miners.rows import apply
from gleanery.page.view import pages_of
from gleanery.results import Pattern

LABELLED = "<h1>{name}</h1><dl><dt>Town<dd>{town}<dt>Engineer<dd>{engineer}<dt>Opened<dd>{year}</dl>"
ITEM = "<li><a class=n href=/x>{name}</a> <span class=e>{engineer}</span>"
CHINESE = ["布兰特", "贝莱斯", "穆勒", "奥卡福", "林奎斯特", "范达伦", "哈达德"]
RUSSIAN = ["Ада Брандт", "Омар Велес", "Инес Мюллер", "Томас Окафор", "Грета Линдквист", "Пит ван Дален", "Нур Хаддад"]


def chain():
    """Only the first site has the examples, and only the second shares rows with the third."""
    return (
        details("a.example", LABELLED, BRIDGES[:8])
        | listing("b.example", ITEM, "<ul>{}</ul>", BRIDGES[5:15])
        | details("c.example", "<h2>{name} ({year})</h2><p>Design: {engineer}</p>", BRIDGES[12:])
    )


def test_rows_found_on_one_site_open_the_next(ask):
    found = ask(chain(), "name engineer", PAIRS[:3])
    assert table(found) == set(PAIRS)
    assert found.growth == [8, 15, 20]
    assert [(p.site, p.round, p.pages) for p in found.patterns] == [
        ("a.example", 1, 8),
        ("b.example", 2, 1),
        ("c.example", 3, 8),
    ]
    assert "a.example: a row for each page: name in <h1>; engineer after “engineer”" in found.explanation[1]


def test_a_row_on_several_pages_is_one_row_with_all_its_evidence(ask):
    rows = {row.values["name"]: row for row in ask(chain(), "name engineer", PAIRS[:3]).rows}
    twice, once = rows["Gannet Walk"], rows["Kestrel Link"]
    assert [e.url for e in twice.evidence] == ["https://a.example/b/gannet-walk", "https://b.example/list"]
    assert twice.confidence > once.confidence
    place = twice.evidence[0].places["engineer"]
    assert (place.path, place.before, place.after) == ("body>dl>dd", "Engineer", "Opened")


def test_neither_the_order_of_the_examples_nor_the_shards_changes_anything(ask):
    assert ask(chain(), "name engineer", PAIRS[:3]) == ask(chain(), "name engineer", PAIRS[2::-1], per_shard=3)


def test_each_example_may_come_from_another_site(ask):
    pages = details("a.example", LABELLED, BRIDGES[:10]) | listing("b.example", ITEM, "<ul>{}</ul>", BRIDGES[10:])
    assert table(ask(pages, "name engineer", [PAIRS[2], PAIRS[13]])) == set(PAIRS)


@pytest.mark.parametrize("spellings", [CHINESE, RUSSIAN, [", ".join(e.split(" ", 1)[::-1]) for _, e in PAIRS[:7]]])
def test_a_site_that_spells_the_values_in_its_own_way(ask, spellings):
    own = dict(zip((engineer for _, engineer in PAIRS), spellings, strict=False))
    other = details(
        "b.example", lambda b: f"<h1>{b.name}</h1><p><b>甲:</b> {b.town}<p><b>乙:</b> <span>{own[b.engineer]}</span>"
    )
    found = ask(details("a.example", LABELLED, BRIDGES[:17]) | other, "name engineer", PAIRS[:3])
    assert table(found) == {*PAIRS[:17], *((name, own[engineer]) for name, engineer in PAIRS[17:])}
    first = next(row for row in found.rows if row.values["name"] == "Alder Crossing")
    assert [e.values["engineer"] for e in first.evidence] == ["Ada Brandt", spellings[0]]


def test_a_site_with_keys_and_values_in_another_script(ask):
    names = "Алдер Кроссинг, Бикон Спан, Синдер Арч, Данлин Виадук, Эмбер Гейт, Фаллоу Рич, Ганнет Уок, Новый Мост"
    pairs = list(zip(names.split(", "), [*RUSSIAN, "Иван Петров"], strict=True))
    other = {
        f"https://b.example/m/{n}": page(f"<h1>{name}</h1><p><b>Город:</b> Город {n}<p><b>Инженер:</b> {engineer}")
        for n, (name, engineer) in enumerate(pairs)
    }
    found = ask(details("a.example", LABELLED) | other, "name engineer", PAIRS[:3])
    stated = {tuple(e.values.values()) for row in found.rows for e in row.evidence if e.site == "b.example"}
    assert stated == set(pairs)
    first = next(row for row in found.rows if row.values["name"] == "Alder Crossing")
    assert [e.site for e in first.evidence] == ["a.example", "b.example"]


def test_a_key_may_have_several_values(ask):
    namesake = BRIDGES[0]._replace(engineer="Lena Voss")
    found = ask(listing("a.example", ITEM, "<ul>{}</ul>", [*BRIDGES, namesake]), "name engineer", PAIRS[:3])
    assert table(found) == {*PAIRS, ("Alder Crossing", "Lena Voss")}


def test_a_place_that_agrees_now_and_then_teaches_nothing(ask):
    painters = [b if n in (5, 6) else b._replace(engineer=f"Painter {b.town}") for n, b in enumerate(BRIDGES)]
    pages = details("a.example", LABELLED, BRIDGES[:15]) | listing("b.example", ITEM, "<ul>{}</ul>", painters[3:])
    found = ask(pages, "name engineer", PAIRS[:3])
    assert table(found) == set(PAIRS[:15])
    assert any(line.startswith("No rows from b.example") for line in found.summary)


def test_the_key_need_not_come_first(ask):
    found = ask(chain(), "engineer name", [pair[::-1] for pair in PAIRS[:3]])
    assert table(found) == {pair[::-1] for pair in PAIRS}
    assert "told apart by name" in found.summary[-1]


@pytest.mark.parametrize("key", [(), ("town", "year")], ids=["inferred", "given"])
def test_a_key_of_several_columns(ask, key):
    pages = listing(
        "a.example", "<tr><td>{town}<td>{year}<td>{length}", "<table><tr><th>Town<th>Year<th>Length{}</table>"
    )
    wanted = [(b.town, b.year, b.length) for b in BRIDGES]
    found = ask(pages, "town year length", [wanted[0], wanted[9], wanted[4]], key=key)
    assert table(found) == set(wanted)
    assert "told apart by town, year" in found.summary[-1]


def test_the_summary_names_a_lost_example_and_the_nearest_text(ask):
    found = ask(chain(), "name engineer", [*PAIRS[:2], ("Cindre Arch", "Inès Müller")])
    [warning] = found.warnings
    assert "the nearest name to “Cindre Arch” is “Cinder Arch”" in warning.problem
    assert warning.url == "https://a.example/b/cinder-arch"


def test_an_empty_result_says_why(ask):
    found = ask(chain(), "name engineer", [("Xqz", "Wvk")])
    assert not found.rows
    assert "no text is like the name “Xqz”" in found.warnings[0].problem
    assert found.summary[0].startswith("Nothing found: no page holds the examples")
    assert ask({}, "name engineer", PAIRS[:1]).summary == ["Nothing found: the corpus has no pages."]


def test_queries_start_with_the_examples(ask):
    assert [query.phrases for query in ask({}, "name engineer", PAIRS[:2]).queries] == PAIRS[:2]
    queries = ask(chain(), "name engineer", PAIRS[:2]).queries
    assert {query.phrases for query in queries} == {*PAIRS, *((e,) for _, e in PAIRS)}


def test_errors_name_the_column(ask):
    with pytest.raises(UsageError, match="no column 'title'"):
        ask({}, "name engineer", PAIRS[:2], key=("title",))
    with pytest.raises(InputError, match="column 'engineer'"):
        ask({}, "name engineer", [("Alder Crossing", None)])
    with pytest.raises(UsageError, match="column 'name' is no regular expression"):
        ask({}, "name engineer", PAIRS[:2], value_patterns={"name": "("})


def test_saved_patterns_read_a_new_page(ask, shards_of, executor):
    saved = msgspec.json.encode(ask(chain(), "name engineer", PAIRS[:3]).patterns)
    new = details("c.example", "<h2>{name} ({year})</h2><p>Design: {engineer}</p>", BRIDGES[:1])
    found = apply(msgspec.json.decode(saved, type=list[Pattern]), shards_of(new), executor)
    assert table(found) == {PAIRS[0]}
    assert [pattern.pages for pattern in found.patterns] == [0, 0, 1]


class TestPaper:
    item = "<li><b>{name}</b> by {engineer}</li>"

    def test_rounds_go_on_until_nothing_is_new(self, ask):
        pages = listing("a.example", self.item, "<ul>{}</ul>", BRIDGES[:10])
        pages |= listing("b.example", "<tr><td>{engineer}</td><td>{name}</td></tr>", "<table>{}</table>", BRIDGES[7:])
        found = ask(pages, "name engineer", PAIRS[1:3], method="paper")
        assert table(found) >= set(PAIRS[1:19])
        rule = found.patterns[0].rule["reads"]
        assert (rule["order"], rule["url_prefix"], rule["middles"]) == ([0, 1], "https://a.example/list", ["</b> by "])

    def test_one_row_makes_no_pattern(self, ask):
        assert not ask(listing("a.example", self.item), "name engineer", PAIRS[:1], method="paper").rows

    def test_a_pattern_that_is_too_general_is_split_by_url(self, ask):
        pages = listing("a.example", "<p>{name}, {engineer}</p>", "<p></p>{}<p></p>", BRIDGES[:10])
        pages |= listing("b.example", "[[[[{name}, {engineer}]]]]", "{}", BRIDGES[10:])
        found = ask(pages, "name engineer", [*PAIRS[2:4], *PAIRS[12:14]], method="paper")
        assert {p.rule["reads"]["url_prefix"] for p in found.patterns} == {
            "https://a.example/list",
            "https://b.example/list",
        }

    def test_the_users_value_pattern_holds(self, ask):
        found = ask(
            listing("a.example", self.item),
            "name engineer",
            PAIRS[1:3],
            method="paper",
            value_patterns={"name": r"[A-E]\w+ \w+"},
        )
        assert table(found) <= set(PAIRS[:5]) and len(found.rows) >= 4


def test_other_kinds_of_page_under_the_same_template_give_no_rows(ask):
    others = {
        f"https://a.example/b/boat-{n}": page(f"<h1>Boat {town}</h1><dl><dt>Port<dd>{town}<dt>Crew<dd>{n}</dl>")
        for n, town in enumerate(bridge.town + bridge.name[0] for bridge in BRIDGES)
    }
    assert table(ask(details("a.example", LABELLED) | others, "name engineer", PAIRS[:3])) == set(PAIRS)


def test_a_wider_relation_that_holds_the_known_rows_is_refused(ask):
    crews = [b._replace(engineer=name) for b in BRIDGES for name in (b.engineer, *(f"{w} {b.town}" for w in "ABCDE"))]
    pages = details("a.example", LABELLED) | listing("b.example", ITEM, "<ul>{}</ul>", crews[18:])
    assert table(ask(pages, "name engineer", PAIRS[:3])) == set(PAIRS)


def test_a_site_that_only_repeats_the_key_has_no_values_in_its_own_spelling(ask):
    def echo(template):
        return details("a.example", LABELLED.replace("{engineer}", "{name} Company")) | details("b.example", template)

    wanted = [(bridge.name, f"{bridge.name} Company") for bridge in BRIDGES]
    found = ask(echo("<h1>{name}</h1><p><b>Also:</b> The {name}"), "name owner", wanted[:3])
    assert {item.site for row in found.rows for item in row.evidence} == {"a.example"}


def test_two_sites_that_differ_in_one_column_of_several_state_one_row(ask):
    template = LABELLED + "<p>Length: {length}"
    other = [b._replace(length="1 m") if b is BRIDGES[9] else b for b in BRIDGES]
    found = ask(
        details("a.example", template) | details("b.example", template, other),
        "name engineer year town length",
        BRIDGES[:3],
    )
    [row] = [row for row in found.rows if row.values["name"] == BRIDGES[9].name]
    assert [item.values["length"] for item in row.evidence] == [BRIDGES[9].length, "1 m"]


@pytest.mark.parametrize(("label", "reached"), [("Engineer", 20), ("Painter", 10)])
def test_one_shared_row_opens_a_site_only_under_the_columns_own_name(ask, label, reached):
    other = details("b.example", f"<h2>{{name}}</h2><p><b>{label}:</b> <i>{{engineer}}</i>", BRIDGES[9:])
    found = ask(details("a.example", LABELLED, BRIDGES[:10]) | other, "name engineer", PAIRS[:3])
    assert table(found) == set(PAIRS[:reached])


def test_a_page_and_its_print_version_do_not_vouch_for_each_other(ask):
    crews = [b._replace(engineer=name) for b in BRIDGES for name in (b.engineer, *(f"{w} {b.town}" for w in "ABCDE"))]
    pages = details("a.example", LABELLED) | listing("b.example", ITEM, "<ul>{}</ul>", crews[18:])
    [printed] = listing("b.example", "<tr><td>{name}<td>{engineer}", "<table>{}</table>", crews[18:]).values()
    assert table(ask(pages | {"https://b.example/print": printed}, "name engineer", PAIRS[:3])) == set(PAIRS)


def test_the_key_grows_when_the_rows_show_that_it_repeats(ask):
    wanted = [
        (b.town, str(2001 + year), f"{n * 50 + year} mm") for n, b in enumerate(BRIDGES[:6]) for year in range(12)
    ]
    rows = "".join(f"<tr><td>{town}<td>{year}<td>{rain}" for town, year, rain in wanted)
    pages = {"https://a.example/": page(f"<table><tr><th>Town<th>Year<th>Rain{rows}</table>")}
    found = ask(pages, "town year rain", [wanted[0], wanted[14], wanted[40]])
    assert table(found) == set(wanted)
    assert "told apart by town, year" in found.summary[-1]


def test_what_a_page_shows_comes_before_what_it_embeds(ask):
    own = dict(zip((engineer for _, engineer in PAIRS), CHINESE, strict=False))

    def fill(bridge):
        embedded = f'<script type="application/ld+json">{{"creator": "{bridge.engineer}"}}</script>'
        return f"<h1>{bridge.name}</h1><p><b>乙:</b> <span>{own[bridge.engineer]}</span></p>{embedded}"

    found = ask(details("a.example", LABELLED) | details("b.example", fill), "name engineer", PAIRS[:3])
    assert {e.values["engineer"] for row in found.rows for e in row.evidence if e.site == "b.example"} == set(CHINESE)


def test_a_heading_without_the_keys_marks_and_without_a_value_is_no_row(ask):
    others = {f"https://a.example/b/note-{n}": page(f"<h1>Notes on {b.town}</h1>") for n, b in enumerate(BRIDGES[:4])}
    pages = details("a.example", "<h1>{year} :: {name}</h1><p>Engineer: {engineer}</p>") | others
    assert table(ask(pages, "name engineer", PAIRS[:3])) == set(PAIRS)


def test_agreeing_on_a_value_that_most_rows_have_proves_little(ask):
    def confidence(bridges):
        pages = details("a.example", LABELLED, bridges) | listing("b.example", ITEM, "<ul>{}</ul>", bridges[2:])
        found = ask(pages, "name engineer", [bridge[:2] for bridge in bridges[:2]], min_confidence=0)
        return max((p.confidence for p in found.patterns if p.site == "b.example"), default=0)

    alike = [b if n % 4 == 1 else b._replace(engineer="Ada Brandt") for n, b in enumerate(BRIDGES)]
    assert 0 < confidence(alike) < confidence(BRIDGES)


def test_one_label_on_a_page_of_another_kind_is_no_row(ask):
    facts = (
        "<dl><dt>Town<dd>{town}<dt>Engineer<dd>{engineer}<dt>Opened<dd>{year}<dt>Span<dd>{length}<dt>Toll<dd>no</dl>"
    )
    album = {"https://a.example/b/album": "<h1>Night Songs</h1><dl><dt>Engineer<dd>Lena Voss<dt>Tracks<dd>9</dl>"}
    sparse = {"https://a.example/b/new": page("<h1>New Cut</h1><dl><dt>Town<dd>Ivel<dt>Engineer<dd>Ivo Marsh</dl>")}
    found = ask(details("a.example", "<h1>{name}</h1>" + facts) | album | sparse, "name engineer", PAIRS[:3])
    assert table(found) == {*PAIRS, ("New Cut", "Ivo Marsh")}


def test_a_remark_on_a_line_of_its_own_is_no_member(ask):
    def item(bridge):
        remark = "<br>(As Anne Brand)" * (bridge.name == "Heron Leap")
        return f"<h1>{bridge.name}</h1><dl><dt>Engineer<dd>{bridge.engineer}{remark}<dt>Town<dd>{bridge.town}</dl>"

    assert table(ask(details("a.example", item), "name engineer", PAIRS[:3])) == set(PAIRS)


def test_a_page_that_was_read_is_freed_without_the_collector(shards_of):
    [shard] = shards_of(details("a.example", "<h1>{name}</h1>"))
    read = []
    for one in pages_of(shard):
        one.once(lambda own: own)
        read.append(weakref.ref(one))
    assert [alive() for alive in read[:-1]] == [None] * (len(BRIDGES) - 1)
