"""Made-up sites whose table is known: with variants, optional fields and repeated values. Tests use them too."""

import random
from collections.abc import Callable
from html import escape
from typing import NamedTuple

Row = tuple[str | None, ...]

FIELDS = {
    "classes": "<span class='{name}'>{value}</span> ",
    "boxes": "<div class='field {name}'><span>{value}</span></div>",
    "bold labels": "<p><b>{label}:</b> {value}</p>",
    "plain labels": "<div>{label}: {value}</div>",
    "definitions": "<dl><dt>{label}<dd>{value}</dl>",
    "labels after": "<div class=fact><b>{value}</b> <small>{label}</small></div>",
    "rows": "<table><tr><th>{label}<td>{value}</table>",
}
ITEMS = ("<li class='{variant}'>{}</li>", "<div class='card {variant}'>{}</div>", "<article>{}</article>", "{}")


class Site(NamedTuple):
    """Pages by URL, the table that they hold, and three of its rows."""

    pages: dict[str, str]
    columns: list[str]
    rows: list[Row]
    examples: list[Row]


def word(chance: random.Random) -> str:
    return "".join(chance.choice("bcdfglmnprt") + chance.choice("aeioué") for _ in range(chance.randint(2, 4)))


def kind_of_value(chance: random.Random, shared: list[str]) -> Callable[[], str]:
    return chance.choice(
        [
            lambda: word(chance).title(),
            lambda: f"{word(chance)} {word(chance)}".title(),
            lambda: chance.choice(shared),
            lambda: chance.choice(shared),
            lambda: str(chance.randint(1, 12)),
            lambda: str(chance.randint(1000, 9999)),
            lambda: f"${chance.randint(1, 200)}.{chance.choice(['00', '50', '99'])}",
            lambda: f"{chance.randint(1, 28)} {chance.choice(['March', 'May', 'June'])} {chance.randint(1990, 2020)}",
        ]
    )


def site(seed: int, is_list: bool = True) -> Site:
    """Its examples are any three rows that fill every column and tell each from the others."""
    chance = random.Random(seed)
    labels = [f"{word(chance)}{letter}".title() for letter in "nrkml"[: chance.randint(2, 5)]]
    shared = [word(chance).title() for _ in range(3)]
    kinds = [(kind_of_value(chance, shared), chance.choice([0, 0, 0.1, 0.3])) for _ in labels]
    full = [
        (
            f"{word(chance)} {word(chance)}".title(),
            *(None if chance.random() < gaps else kind() for kind, gaps in kinds),
        )
        for _ in range(chance.randint(12, 40))
    ]
    asked = [0, *sorted(chance.sample(range(1, len(labels) + 1), chance.randint(1, len(labels))))]
    full = [row for row in full if any(row[n] for n in asked[1:])]
    for _ in range(100):
        examples = chance.sample(full, 3)
        columns = list(zip(*examples, strict=True))
        if all(any(columns[n]) and columns.count(columns[n]) == 1 for n in asked):
            break
    else:
        return site(seed + 10**6, is_list)
    rows, examples = ([tuple(row[n] for n in asked) for row in some] for some in (full, examples))
    return Site(pages(chance, labels, full, is_list), [f"column{n}" for n in asked], rows, examples)


def pages(chance: random.Random, labels: list[str], rows: list[Row], is_list: bool) -> dict[str, str]:
    field, heading = chance.choice(list(FIELDS.values())), chance.choice(["h2", "h3"]) if is_list else "h1"
    badges, links, sales = (chance.choice([0, 0.2, 0.7]) for _ in range(3))

    quotes = chance.choice(["", "", "", "“”"])

    def value(text: str | None) -> str:
        if text and text[0] == "$" and chance.random() < sales:
            return f"<del>${chance.randint(201, 300)}.00</del> <ins>{text}</ins>"
        return f"<a href='/x'>{escape(text)}</a>" if text and chance.random() < links else escape(text or "")

    def item(row: Row) -> str:
        badge = "<span class=badge>New</span>" * (chance.random() < badges)
        named = ((label, text) for label, text in zip(labels, row[1:], strict=True) if text)
        fields = (field.format(label=label, name=label.lower(), value=value(text)) for label, text in named)
        return f"<{heading}>{quotes[:1]}{value(row[0])}{quotes[1:]}</{heading}>{badge}{''.join(fields)}"

    def page(body: str) -> str:
        return f"<title>Stock</title><nav><a href=/>Home</a> <a href=/a>About</a></nav>{body}<footer>Made up</footer>"

    if not is_list:
        # Pages of other kinds: prose, and a thing with other labels.
        strange = "".join(
            field.format(label=label, name=label.lower(), value=word(chance)) for label in ("Crew", "Hull")
        )
        bodies = [*map(item, rows), "<h1>About us</h1><p>We keep lists.</p>", f"<h1>Our Boat</h1>{strange}"]
        return {f"https://a.example/thing/{n}": page(f"<main>{body}</main>") for n, body in enumerate(bodies)}
    if chance.random() < 0.25:
        items = [f"<tr>{''.join(f'<td>{value(text)}' for text in row)}" for row in rows]
        around = f"<table><tr><th>Name<th>{'<th>'.join(labels)}{{}}</table>"
    else:
        form = chance.choice(ITEMS)
        items = [form.format(item(row), variant="featured" * (chance.random() < badges)) for row in rows]
        if "card" in form and chance.random() < 0.5:
            items[0] = f"<div class=lead>{item(rows[0]).replace(f'{heading}>', 'h4>')}</div>"
        around = "<ul>{}</ul>" if form.startswith("<li") else "<main>{}</main>"
    return {f"https://a.example/list/{n}": page(around.format("".join(items[n::2]))) for n in range(2)}
