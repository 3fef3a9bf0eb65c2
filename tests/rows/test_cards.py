"""Every item of an ordinary list comes out, with whole and clean cells, wherever the page keeps them."""

import json

import pytest
from bridges import BRIDGES, PAIRS, details, listing, page, slug, table

SOME = [PAIRS[1], PAIRS[4], PAIRS[9]]
PRICES = [(b.name, f"${b.year[2:].lstrip('0') or 5}.{n + 10}") for n, b in enumerate(BRIDGES)]


def cards(inner, site="a.example"):
    fill = inner if callable(inner) else lambda b: inner.format(**b._asdict())
    return listing(site, lambda b: f"<div class=card><h3>{b.name}</h3>{fill(b)}</div>", "<main>{}</main>")


def priced(markup):
    return cards(lambda b: markup(BRIDGES.index(b), dict(PRICES)[b.name]))


def test_an_empty_cell_in_an_example_is_not_filled_from_the_rest_of_its_card(ask):
    badges = {b.name: "Closed" if n % 4 == 1 else None for n, b in enumerate(BRIDGES)}
    pages = cards(
        lambda b: f"<span class=by>{b.engineer}</span>" + "<span class=tag>Closed</span>" * bool(badges[b.name])
    )
    rows = [(b.name, b.engineer, badges[b.name]) for b in BRIDGES]
    assert table(ask(pages, "name engineer badge", [rows[n] for n in (0, 1, 2, 5)])) == set(rows)


def test_a_neighbour_that_the_examples_share_is_no_label(ask):
    pages = listing(
        "a.example", "<tr><td>{name}<td>{town}<td>{engineer}", "<table><tr><th>Bridge<th>Town<th>By{}</table>"
    )
    in_one_town = [(b.name, b.engineer) for b in BRIDGES if b.town == "Ashby"]
    assert table(ask(pages, "name engineer", in_one_town)) == set(PAIRS)


@pytest.mark.parametrize(
    "old",
    [
        "<del>$999.00</del>",
        "<span class=compare-at-price>$999.00</span>",
        "<i style='text-decoration: line-through'>$9</i>",
    ],
)
def test_a_sale_item_gives_its_price_and_not_the_old_one(ask, old):
    pages = priced(lambda n, price: f"<p class=price>{old * (n % 5 == 3)} <span>{price}</span></p>")
    assert table(ask(pages, "name price", PRICES[:3])) == set(PRICES)


@pytest.mark.parametrize("form", ["<b>$</b><b>{0}</b><b>.{1}</b>", "${0}<sup>{1}</sup>"])
def test_a_price_in_pieces_is_one_value(ask, form):
    pages = priced(lambda n, price: f"<p class=price>{form.format(*price[1:].split('.'))}</p>")
    assert table(ask(pages, "name price", PRICES[:3])) == set(PRICES)


@pytest.mark.parametrize(
    "other",
    [
        "<tr><td>Total<td>20",
        "<tr><td colspan=2>Northern bridges",
        "<tr><td><b>Bridge</b><td><b>Opened</b>",
    ],
)
def test_totals_and_headings_are_no_rows(ask, other):
    def row(b):
        return f"<tr><td>{b.name}<td>{b.year}" + other * (b is BRIDGES[-1])

    wanted = [(b.name, b.year) for b in BRIDGES]
    assert table(ask(listing("a.example", row, "<table>{}</table>"), "name year", wanted[:3])) == set(wanted)


def test_a_tables_own_header_can_be_a_column_of_its_rows(ask):
    towns = {town: [b for b in BRIDGES if b.town == town] for town in sorted({b.town for b in BRIDGES})}
    tables = (
        f"<div class=town><table><thead><tr><th class=place>{town}<th>Opened<tbody>"
        + "".join(f"<tr><td>{b.name}<td>{b.year}" for b in own)
        + "</table></div>"
        for town, own in towns.items()
    )
    wanted = [(b.name, b.town, b.year) for b in BRIDGES]
    found = ask({"https://a.example/": page("".join(tables))}, "name town year", [wanted[0], wanted[10], wanted[2]])
    assert table(found) == set(wanted)


def test_a_ticker_on_every_page_is_not_the_list(ask):
    ticker = "".join(f"<li><a>{b.name}</a> <span>{b.engineer}</span>" for b in BRIDGES[:12])
    pages = {
        f"https://a.example/{n}": page(
            f"<ul>{ticker}</ul>"
            + "".join(f"<div class=card><h3>{b.name}</h3><p>{b.engineer}</p></div>" for b in BRIDGES[10 * n :][:10])
        )
        for n in range(2)
    }
    assert table(ask(pages, "name engineer", SOME)) == set(PAIRS)


def test_similar_items_beside_a_pages_own_thing_are_no_rows(ask):
    similar = "".join(f"<div class=card><h3>{name} Footbridge</h3><p>By Nobody</p></div>" for name in "ABC")
    pages = details("a.example", "<h1>{name}</h1><p>By {engineer}</p><h2>Similar</h2>" + similar)
    assert table(ask(pages, "name engineer", SOME)) == set(PAIRS)


def test_a_description_keeps_its_paragraphs_links_and_commas(ask):
    def about(b):
        return (
            f"<div class=about><p>It was built in {b.year}, and <a>opened</a> late.</p><p>It is in {b.town}.</p></div>"
        )

    wanted = [(b.name, f"It was built in {b.year}, and opened late. It is in {b.town}.") for b in BRIDGES]
    assert table(ask(cards(about), "name about", wanted[:3])) == set(wanted)


def test_permalinks_and_what_a_style_hides_stay_out(ask):
    def item(b):
        return f"<li><h3>{b.name}<a href=#x>¶</a></h3><p>{b.engineer}{'<i class=key>zz</i>' * (b.town == 'Dray')}</p>"

    pages = listing("a.example", item, "<style>.key {{ display: none }}</style><ul>{}</ul>")
    assert table(ask(pages, "name engineer", SOME)) == set(PAIRS)


@pytest.mark.parametrize(
    "markup",
    [
        "<span title='{engineer}'>by</span>",
        "<img src=a.png alt='{engineer}'>",
        "<a href=/x aria-label='{engineer}'><svg></svg></a>",
        "<meta itemprop=author content='{engineer}'>",
        "<button data-by='{engineer}'>Save</button>",
        "<x-by><template shadowrootmode=open><b>{engineer}</b></template></x-by>",
    ],
)
def test_a_value_that_is_not_in_the_pages_text(ask, markup):
    assert table(ask(cards(markup), "name engineer", SOME)) == set(PAIRS)


def test_a_lazy_image(ask):
    def picture(b):
        return (
            f"<img src=/i/{slug(b.name)}.jpg>"
            if b in BRIDGES[:6]
            else f"<img src=data:, data-src=/i/{slug(b.name)}.jpg>"
        )

    wanted = [(b.name, f"https://a.example/i/{slug(b.name)}.jpg") for b in BRIDGES]
    assert table(ask(cards(picture), "name image", wanted[:3])) == set(wanted)


def test_items_in_a_scripts_json(ask):
    data = json.dumps({"props": {"bridges": [{"name": name, "by": by} for name, by in PAIRS]}})
    pages = {
        "https://a.example/": page(f"<p>Loading</p><script id=__NEXT_DATA__ type=application/json>{data}</script>")
    }
    assert table(ask(pages, "name engineer", SOME)) == set(PAIRS)


def test_one_template_on_several_hosts_is_one_pattern(ask):
    template = "<h1>{name}</h1><p class=by>{engineer}</p>"
    pages = details("www.shop.example", template, BRIDGES[:12]) | details("de.shop.example", template, BRIDGES[12:])
    found = ask(pages, "name engineer", SOME)
    assert table(found) == set(PAIRS)
    assert len(found.patterns) == 1


def test_a_column_that_cannot_be_placed_is_empty_and_named(ask):
    found = ask(cards("<p>{engineer}</p>"), "name engineer colour", [(*pair, "Vermilion") for pair in SOME])
    assert table(found) == {(*pair, None) for pair in PAIRS}
    assert "colour" in [warning.column for warning in found.warnings]


def test_a_row_with_an_odd_value_stays(ask):
    odd = "Ada Brandt; note - " + "the plans were drawn by others and then lost, " * 8 + "or so it is said"
    pages = details("a.example", lambda b: f"<h1>{b.name}</h1><p><b>By:</b> {odd if b is BRIDGES[0] else b.engineer}")
    assert {row[0] for row in table(ask(pages, "name engineer", SOME))} == {b.name for b in BRIDGES}


def test_items_of_several_lines_with_an_empty_one_between(ask):
    pages = listing("a.example", "<b>{name}</b><br>Built by {engineer}<br>In {town}<br>\n<br>", "<div>{}</div>")
    assert table(ask(pages, "name engineer", SOME)) == set(PAIRS)


def test_a_label_in_the_singular_and_the_plural(ask):
    counts = {b.name: str(n % 7 + 1) for n, b in enumerate(BRIDGES)}
    pages = cards(
        lambda b: (
            f"<p><b>{b.year}</b> views</p><p><b>{counts[b.name]}</b> repl{'ies' if counts[b.name] > '1' else 'y'}</p>"
        )
    )
    assert table(ask(pages, "name answers", list(counts.items())[1:4])) == set(counts.items())


def test_long_texts_and_repeated_dates(ask):
    story = "We walked over {0} in the rain.  It was long; and " + "the wind blew all the way across the water. " * 6
    wanted = [(" ".join(story.format(b.name).split()), f"6/{n % 5 + 1}/2014") for n, b in enumerate(BRIDGES)]
    html = "".join(
        f"<li><p>{story.format(b.name)}</p><i>{date}</i>" for b, (_, date) in zip(BRIDGES, wanted, strict=True)
    )
    assert table(ask({"https://a.example/": page(f"<ul>{html}</ul>")}, "review date", wanted[:3])) == set(wanted)


@pytest.mark.parametrize("markup", ["Draw<wbr>bridge", "<a href=/d><code>Draw</code></a>bridge"])
def test_markup_inside_a_word_does_not_part_it(ask, markup):
    pages = cards(lambda b: f"<p>{markup if b is BRIDGES[0] else b.engineer}</p>")
    assert (BRIDGES[0].name, "Drawbridge") in table(ask(pages, "name engineer", SOME))
