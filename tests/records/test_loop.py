import json

import msgspec
import pytest
from records.people import JOBS, LAYOUTS, TABLE, facts, page, people, person, relabelled, site, values

from gleanery.errors import InputError, UsageError
from gleanery.miners.records import Question, apply, mine
from gleanery.miners.records.model import has_enough, initial
from gleanery.parallel import Executor
from gleanery.results import Pattern

CHINESE = ("出生日期", "职业", "身高", "配偶", "家乡")
LINES = LAYOUTS["full-width colons"]


def test_evidence(ask):
    (row,) = (found := ask(site(people(1)))).rows
    (evidence,) = row.evidence
    assert (evidence.url, evidence.site, evidence.pattern) == (
        "https://who.example/000",
        "who.example",
        found.patterns[0].id,
    )
    assert list(evidence.values) == found.columns == list(person(0))
    assert evidence.synonyms == [["Born", "Birthday"]]
    place = evidence.places["Occupation"]
    assert place.before.endswith("Occupation") and place.after.startswith("Height") and place.path.endswith("td")


@pytest.mark.parametrize("layout", ["th and td", "boxes", "bold lines", "plain paragraphs", "header row"])
@pytest.mark.parametrize("labels", [["Born"], ["born", "HEIGHT"], ["Birthday|Born", "Heights", "Spouse(s):"]])
def test_fewer_than_four_labels(ask, labels, layout):
    assert values(ask(site(people(3), LAYOUTS[layout]), labels)) == people(3)


def test_a_region_needs_seven_tenths_of_a_query(ask):
    assert len(ask(site(people(3)), ["Born", "Height", "Spouse", "Weight"]).rows) == 3
    found = ask(site(people(3)), ["Born", "Height", "Eyes", "Weight"])
    assert not found.rows
    assert "no page has 3 of the labels Born, Height, Eyes, Weight" in found.summary[0]


def test_the_type_on_the_page_is_worth_a_label(ask):
    pages, labels = site(people(3), after="<h4>More potters</h4>"), ["Born", "Height", "Eyes", "Weight"]
    assert values(ask(pages, labels, type="potters")) == people(3)
    assert not ask(pages, labels, type="rivers").rows


@pytest.mark.parametrize("method", ["default", "paper"])
def test_frequent_labels_join_the_model(ask, method):
    others = relabelled(people(10, 14), ("Natal day", "Trade", "Height", "Spouse", "Home town"))
    pages = site(people(4)) | site(others, LAYOUTS["definition list"], "b.example")
    found = ask(pages, ["Born", "Occupation", "Height"], method=method)
    assert values(found, "b.example") == others
    assert found.growth == [4, 8]


@pytest.mark.parametrize("layout", ["full-width colons", "td and td", "bare boxes", "value first"])
def test_a_site_in_another_language_joins_by_its_things(ask, layout):
    chinese = relabelled(people(2, 12), CHINESE)
    pages = site(people(6)) | site(chinese, LAYOUTS[layout], "zh.example")
    assert values(ask(pages), "zh.example") == chinese
    assert values(ask(pages, CHINESE[:4]), "who.example") == people(6)
    assert not values(ask(pages, method="paper"), "zh.example")


def test_namesakes_do_not_join(ask):
    ships = [
        {"name": r["name"], "Tonnage": f"{n}400 t", "Flag": f"F{n}", "Masts": str(n)} for n, r in enumerate(people(6))
    ]
    found = ask(site(people(6)) | site(ships, host="ships.example"))
    assert values(found) == people(6)
    assert "Nothing from ships.example." in found.summary


def test_a_box_of_another_type_stays_out(ask):
    statue = TABLE({"Sculptor": "Ivo Rand", "Height": "4 m", "Home town": "Norbury", "Metal": "Bronze"})
    pages = site(people(5), after=f"<h3>Statue</h3>{statue}") | {"https://who.example/statue": page("Statue", statue)}
    assert values(ask(pages)) == people(5)


def test_names_alone_teach_the_labels(ask):
    names = (*(r["name"] for r in people(4)), "Home", "Nobody Known")
    mention = {"https://news.example/1": "<h1>Fair opens</h1><p>Ada Quill came.</p><p>Day: 1<br>Hall: 2<br>Fee: 3</p>"}
    assert values(ask(site(people(9), LAYOUTS["bare boxes"]) | mention, [], names=names)) == people(9)
    assert values(ask(site(people(1)), [], names=names)) == people(1)
    assert "named things" in ask(mention, [], names=names).summary[0]


def test_pages_that_another_miner_found_teach_the_labels(shards_of, executor):
    lists = {
        f"https://list.example/{n}": f"<h1>List {n}</h1><p>Ada Quill</p><p>A: {n}<br>B: {n}<br>C: {n}" for n in range(3)
    }
    shards = shards_of(site(people(6)) | lists)
    ids = shards[0].pages()["id"].to_list()
    about = {ids[n]: person(n)["name"] for n in range(3)} | dict.fromkeys(ids[6:], "Ada Quill")
    assert values(mine(Question(about=about), shards, executor)) == people(6)


def embedded(record):
    data = {"@type": "Person", **record}
    return f"<script type='application/ld+json'>{json.dumps(data)}</script>"


def test_embedded_data_is_the_record_where_there_is_no_other(ask):
    pages = {f"https://app.example/{n}": embedded(r) + "<p>Loading</p>" for n, r in enumerate(people(3))}
    assert values(ask(pages)) == [{**r, "Name": r["name"]} for r in people(3)]


def test_embedded_data_only_names_a_visible_record(ask):
    pages = {f"https://who.example/{n}": embedded({**r, "sku": "1"}) + TABLE(facts(r)) for n, r in enumerate(people(3))}
    assert values(ask(pages)) == people(3)


def test_two_templates_on_one_site(ask):
    pages = site(people(30)) | {f"{url}x": html for url, html in site(people(30, 33), LINES).items()}
    assert sorted(values(ask(pages)), key=str) == sorted(people(33), key=str)


@pytest.mark.parametrize("layout", ["th and td", "value first", "header row", "plain paragraphs"])
def test_saved_patterns_read_a_new_page(ask, shards_of, executor, layout):
    learned = ask(site(people(5), LAYOUTS[layout]) | site(people(3), host="b.example")).patterns
    patterns = msgspec.json.decode(msgspec.json.encode(learned), type=list[Pattern])
    new = {**person(9), "Hobby": "Chess"}
    found = apply(patterns, shards_of(site([new], LAYOUTS[layout])), executor)
    assert values(found) == [new]
    assert {p.site: p.pages for p in found.patterns} == {"who.example": 1, "b.example": 0}


def test_apply_says_why_it_found_nothing(ask, shards_of, executor):
    found = apply(ask(site(people(3))).patterns, shards_of(site(people(3), LINES)), executor)
    assert found.summary == ["No records: no page fits its site's patterns."]


@pytest.mark.parametrize(
    "rule", [{}, {"main": 3, "names": []}, {"main": {"labels": [], "marks": [], "anchors": {"a": -1}}}]
)
def test_a_malformed_rule(executor, rule):
    with pytest.raises(InputError, match=r"p1 for who\.example"):
        apply([Pattern("p1", "records", "who.example", "", 1, 1, rule=rule)], [], executor)


@pytest.mark.parametrize("labels", [[], ["Born", " | "]])
def test_labels_are_needed(ask, labels):
    with pytest.raises(UsageError, match="label"):
        ask({}, labels)


def test_queries(ask):
    empty = ask({})
    assert [q.phrases for q in empty.queries] == [
        (born, "Occupation", "Height", "Spouse") for born in ("Born", "Birthday")
    ]
    assert empty.summary == ["No records: there are no pages."]
    queries = ask(site(people(3))).queries
    assert queries[:2] == empty.queries and "Home town" in queries[2].phrases
    assert all(q.expand and len(q.phrases) == 4 for q in queries)
    assert len({frozenset(q.phrases) for q in queries}) == len(queries)
    assert ask({}, ["Born"], type="people").queries[0].phrases == ("Born", "people")


def test_no_queries_once_a_stopping_rule_holds(ask):
    assert not ask(site(people(310))).queries
    assert not ask(site(people(3)), history=(1, 1, 2, 2, 2, 3)).queries
    assert ask(site(people(3)), history=(1, 1, 2)).queries


def test_a_new_frequent_label_keeps_the_loop_going():
    assert has_enough([["a"]] * 400 + [["a", "rare"]], [401])
    assert not has_enough([["a"]] * 400 + [["a", "new"]] * 9, [409])


def test_the_same_at_any_number_of_shards_and_workers(ask, shards_of):
    pages = site(people(9)) | site(relabelled(people(9), CHINESE), LINES, "zh.example")
    with Executor(2) as pool:
        spread = mine(Question(("Born|Birthday", "Occupation", "Height", "Spouse")), shards_of(pages, 4), pool)
    assert spread == ask(pages)


@pytest.mark.parametrize(
    "box",
    [
        "<h3>Statue</h3><table><tr><th>Sculptor<td>Ivo {0}<tr><th>Height<td>{0} m<tr><th>Cast<td>19{0}0</table>",
        "<table><tr><th colspan=2>Ballad No. {0}<tr><th>Key<td>K{0}<tr><th>Verses<td>{0}</table>",
    ],
)
def test_another_things_box_on_every_page_stays_out(ask, box):
    pages = {url: html.replace("@", box.format(n)) for n, (url, html) in enumerate(site(people(6), after="@").items())}
    assert values(ask(pages)) == people(6)


def test_a_record_that_the_page_repeats_counts_once(ask):
    assert values(ask(site(people(4), lambda facts: TABLE(facts) * 2))) == people(4)


def test_rare_labels_lead_to_no_other_type(ask):
    crowd = people(40)
    crowd[0] |= {"Key": "D", "Verses": "4", "Tune": "Old"}
    ballads = [{"name": f"Ballad {n}", "Key": f"K{n}", "Verses": f"{n}", "Tune": f"T{n}"} for n in range(4)]
    pages = site(crowd) | site(ballads, host="songs.example")
    assert values(ask(pages)) == crowd
    assert values(ask(pages, method="paper"), "songs.example") == ballads


def test_a_table_of_links_is_no_part_of_a_record_that_was_found_by_its_name(ask):
    def links(n):
        topics = ("Life", "Works", "Legacy")
        return TABLE({t: "<ul>" + "".join(f"<li>{t} {n}{k}" for k in "abcd") + "</ul>" for t in topics})

    prose = "<p>Nothing else is known.</p>" * 100
    pages = {
        url: html.replace("</table>", f"</table>{prose}<div>{links(n)}</div>")
        for n, (url, html) in enumerate(site(people(9)).items())
    }
    assert values(ask(pages, [], names=tuple(r["name"] for r in people(9)))) == people(9)


def test_labels_that_any_list_has_lead_to_no_other_type(ask):
    def listed(records):
        return "<table><tr>" + "".join(f"<th>{label}" for label in records[0]) + "".join(map(line, records))

    def line(record):
        return "<tr>" + "".join(f"<td>{value}" for value in record.values())

    common = [{"Title": f"Entry {n}", "Year": str(1990 + n), "Notes": f"Seen {n} times"} for n in range(12)]
    wanted = [{**entry, **facts(record)} for entry, record in zip(common, people(12), strict=True)]
    songs = [{**entry, "Title": f"Song {n}", "Key": "ABC"[n % 3]} for n, entry in enumerate(common)]
    pages = {
        "https://who.example/all": f"<h1>All</h1>{listed(wanted)}",
        "https://who.example/songs": f"<h1>Songs</h1><p>Occupation: none</p>{listed(songs)}",
    }
    assert {row.evidence[0].url for row in ask(pages).rows} == {"https://who.example/all"}


def test_among_pages_on_any_subject_a_name_does_not_vouch_for_a_lone_page(ask):
    links = "<table><tr><td>JOIN US<td>Apply now<tr><td>VISIT<td>Open days<tr><td>GIVE<td>Our funds</table>"
    news = {f"https://news.example/{n}": f"<h1>Day {n}</h1><p>Nothing happened." for n in range(20)}
    assert not ask({"https://ada.example/": f"<h1>Ada Quill</h1>{links}"} | news, [], names=("Ada Quill",)).rows


def test_a_label_recurs_in_the_singular_and_the_plural_alike(ask):
    spellings = [("Occupation", "Spouse"), ("Occupations", "Spouses"), ("Occupation(s)", "Spouse(s)")]
    wanted = [
        {"name": r["name"], "Born": r["Born"], job: r["Occupation"], spouse: r["Spouse"]}
        for r, (job, spouse) in zip(people(9), spellings * 3, strict=True)
    ]
    assert values(ask(site(wanted), [], names=tuple(r["name"] for r in wanted))) == wanted


def test_letters_that_count_off_items_do_not_join_the_model():
    grown = initial([["Born"]], None, paper=False).grown([[["Born", "a.", "B", "名"]] * 5])
    assert grown.learned == {"born", "名"}


def test_a_list_of_facts_whose_last_item_goes_on_teaches_its_labels(ask):
    def with_ranks(known):
        ranks = "".join(f"<li><a href=/{n}>Rank {n} of {known['Height']}</a>" for n in range(12))
        return LAYOUTS["bold and colon"](known).replace("</li></ul>", f"<ol>{ranks}</ol></li></ul>")

    assert values(ask(site(people(6), with_ranks), [], names=tuple(r["name"] for r in people(6)))) == people(6)


def test_the_name_is_the_pages_own_though_it_repeats_and_the_title_starts_with_a_company(ask):
    pages = {
        f"https://jobs.example/{n}": f"<title>Firm {r['Spouse']} hires | Jobs</title><h2>Firm {r['Spouse']}</h2>"
        f"<h1>{r['Occupation']}</h1>{TABLE(facts(r))}"
        for n, r in enumerate(people(10))
    }
    assert [r["name"] for r in values(ask(pages))] == [r["Occupation"] for r in people(10)]


def test_a_pages_own_facts_win_over_its_table_of_history(ask):
    def with_history(known):
        rows = "".join(f"<tr><td>19{n}0<td>Trade {n}<td>{n}{known['Height']}<td>Jo {n}" for n in range(5))
        return f"{TABLE(known)}<table><tr><th>Born<th>Occupation<th>Height<th>Spouse{rows}</table>"

    assert values(ask(site(people(6), with_history))) == people(6)


def test_cards_of_other_things_stay_out(ask):
    def with_cards(known):
        own = ("Born", "Occupation", "Height", "Spouse")
        cards = (f"<li><h3>{r['name']}</h3>{TABLE({k: r[k] for k in own})}" for r in people(20, 23))
        return f"{TABLE(known)}<ul>{''.join(cards)}</ul>"

    assert values(ask(site(people(6), with_cards))) == people(6)


def test_two_things_with_the_same_facts_are_two_records(ask):
    twins = [person(0), {**person(0), "name": "Bram Quill"}]
    body = "".join(f"<h3>{r['name']}</h3>{TABLE(facts(r))}" for r in twins)
    assert values(ask({"https://who.example/all": page("All", body)})) == twins


def test_a_host_of_the_same_family_joins_with_translated_labels(ask):
    theirs = relabelled(people(20, 26), ("Geboren", "Beruf", "Länge", "Gatte", "Heimat"))
    pages = site(people(6), LAYOUTS["spans"], "www.whowaswho.example") | site(
        theirs, LAYOUTS["spans"], "de.whowaswho.example"
    )
    assert values(ask(pages), "de.whowaswho.example") == theirs


@pytest.mark.parametrize(("trades", "joins"), [(JOBS, True), (["Sloop", "Ketch", "Yawl", "Brig", "Pilot"], False)])
def test_familiar_values_stand_in_for_a_label(ask, trades, joins):
    theirs = [
        {"name": f"Entry {n}", "Occupation": trades[n % 5], "Height": f"{n} ft", "Guild": f"G{n}"} for n in range(10)
    ]
    found = ask(site(people(6)) | site(theirs, host="b.example"))
    assert values(found, "b.example") == (theirs if joins else [])


def test_a_type_alone_finds_embedded_items_with_their_nested_properties(ask):
    def lamp(n):
        data = {"@type": "Product", "name": f"Lamp {n}", "sku": f"S{n}", "offers": {"price": f"{n}.50"}}
        return f"<script type='application/ld+json'>{json.dumps(data)}</script><p>Buy it."

    found = values(ask({f"https://shop.example/{n}": lamp(n) for n in range(3)}, [], type="products"))
    assert [(r["name"], r["sku"], r["price"]) for r in found] == [(f"Lamp {n}", f"S{n}", f"{n}.50") for n in range(3)]


@pytest.mark.parametrize(
    "box",
    [
        "<nav><dl><dt>Born<dd>{0} today<dt>Occupation<dd>Trade {0}<dt>Height<dd>{0} tallest</dl></nav>",
        "<aside><h3>News</h3><p><b>Fair {0} opens:</b> stalls<p><b>Mill {0} shuts:</b> jobs lost</aside>",
    ],
)
def test_menus_and_news_stay_out(ask, box):
    pages = {url: html.replace("@", box.format(n)) for n, (url, html) in enumerate(site(people(6), after="@").items())}
    assert values(ask(pages)) == people(6)


def test_a_side_tables_title_is_not_the_name(ask):
    pages = {
        f"https://who.example/{n}": f"<title>{r['name']} | Who</title><aside><table><tr><th>Title<td>Memoir {n}"
        f"<tr><th>Pages<td>{n}00</table></aside><h1>{r['name']}</h1>{TABLE(facts(r))}"
        for n, r in enumerate(people(6))
    }
    assert [r["name"] for r in values(ask(pages))] == [r["name"] for r in people(6)]


def test_what_any_thing_embeds_leads_to_no_other_kind(ask):
    def described(n, kind, own):
        data = {"@type": kind, "name": f"{kind} {n}", "description": f"No. {n}", "image": f"{n}.png", "url": f"/{n}"}
        return f"<script type='application/ld+json'>{json.dumps(data | own)}</script><p>Loading"

    pages = {f"https://app.example/{n}": described(n, "Person", facts(person(n))) for n in range(4)}
    pages |= {f"https://cook.example/{n}": described(n, "Recipe", {"yield": str(n)}) for n in range(4)}
    assert {row.evidence[0].site for row in ask(pages).rows} == {"app.example"}
