"""Things that are nearly the same stay apart, and the same thing under another name does not."""

import random

import pytest

import gleanery
from gleanery.link import Cells, Record, link
from gleanery.link.names import Difference, difference

LABELS = ("name", "Maker", "Town", "Phone", "Height", "Built")
OTHER_LABELS = ("Title", "By", "Place", "Tel", "Size", "Year")


def word(chance):
    return "".join(chance.choice("bcdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4)).title()


def thing(chance):
    phone = f"0{chance.randrange(100, 999)} {chance.randrange(10**5, 10**6)}"
    people = (f"{word(chance)} {word(chance)}" for _ in range(2))
    return (*people, word(chance), phone, f"{chance.randrange(10, 300)} m", str(chance.randrange(1800, 2020)))


def twins(chance):
    """Two things that share every fact."""
    name, *facts = thing(chance)
    ends = [(" 14", " 15"), ("", " 2"), (" VII", " VIII"), ("", "++"), (" A+", " A-"), (" (64 GB)", " (128 GB)")]
    ends += [("", " Returns"), (" X", " Y"), (" Ann", " Peter")]
    names = chance.choice([*((name + a, name + b) for a, b in ends), (name, thing(chance)[0])])
    return [(own, *facts) for own in names]


def records(source, things, labels=LABELS):
    return [Record(source, dict(zip(labels, values, strict=True))) for values in things]


def things(count, seed=0):
    chance = random.Random(seed)
    return [thing(chance) for _ in range(count)]


@pytest.mark.parametrize("overlap", [0, 0.1, 0.5, 0.9, 1])
@pytest.mark.parametrize("seed", range(8))
def test_no_thing_is_lost_at_any_overlap(seed, overlap):
    chance = random.Random(seed)
    size, share = chance.choice([6, 30, 150]), chance.choice([0.05, 0.3, 1])
    world = [x for _ in range(size) for x in (twins(chance) if chance.random() < share else [thing(chance)])]
    sources = {f"source {n}": [] for n in range(chance.choice([2, 3]))}
    for values in world:
        for held in sources.values() if chance.random() < overlap else [chance.choice(list(sources.values()))]:
            held.append(values)
    labels = [LABELS, chance.choice([LABELS, OTHER_LABELS]), LABELS]
    tables = {
        name: [dict(zip(own, values, strict=True)) for values in held]
        for (name, held), own in zip(sources.items(), labels, strict=False)
        if held
    }
    merged = gleanery.schema(tables, merge=True)
    names = [{next(iter(item.values.values())) for item in row.evidence} for row in merged]
    assert [found for found in names if len(found) > 1] == []
    if overlap >= 0.5:
        assert len(merged) == len(world)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Tarn (1996 film)", "TARN", Difference.NONE),
        ("Voss, Ann", "Ann Voss", Difference.NONE),
        ("Tarn II", "Tarn 2", Difference.NONE),
        ("Ana Peña", "Ana Pena", Difference.ACCENTS),
        ("Daniel Rothe", "Daniela Rothe", Difference.SPELLING),
        ("Tarn", "Tarn Returns", Difference.ADDED_WORDS),
        ("Mercury (planet)", "Mercury (element)", Difference.ADDED_WORDS),
        ("Henry VII", "Henry VIII", Difference.NUMBER),
        ("K", "K++", Difference.NUMBER),
        ("Phone (64 GB)", "Phone (128 GB)", Difference.NUMBER),
        ("Saw 3", "Juego del miedo 2", Difference.NUMBER),
        ("Harbour Model S", "Harbour Model Y", Difference.OTHER_WORDS),
    ],
)
def test_how_names_differ(one, other, expected):
    assert difference(one, other) == difference(other, one) == expected


@pytest.mark.parametrize("labels", [LABELS, OTHER_LABELS])
@pytest.mark.parametrize("size", [5, 40, 600])
def test_another_name_outweighs_every_fact_where_names_are_spelled_alike(size, labels):
    ours = things(size)
    theirs = [*ours[:-1], ("Mary Finch", *ours[-1][1:])]
    assert link(Cells(records("a", ours) + records("b", theirs, labels))).things[size:] == [*range(size - 1), size]


@pytest.mark.parametrize("labels", [LABELS, OTHER_LABELS])
@pytest.mark.parametrize("size", [5, 40])
def test_translated_names_merge_with_less_confidence(size, labels):
    ours = things(size)
    theirs = [(other[0], *own[1:]) for own, other in zip(ours, things(size, 1), strict=True)]
    translated, alike = (link(Cells(records("a", ours) + records("b", b, labels))) for b in (theirs, ours))
    assert translated.things == list(range(size)) * 2
    assert 0.5 < max(translated.confidences) < min(alike.confidences)


def test_a_few_coincidences_do_not_pass_for_translations():
    ours, theirs = things(100), things(100, 1)
    theirs[:3] = [(*own[:2], *other[2:5], own[5]) for own, other in zip(theirs[:3], ours, strict=False)]
    assert link(Cells(records("a", ours) + records("b", theirs))).things == list(range(200))


def test_a_source_that_drops_its_accents_is_learned():
    ours = [(f"{name}é" if n < 5 else name, *facts) for n, (name, *facts) in enumerate(things(20))]
    theirs = [(name.replace("é", "e"), *facts) for name, *facts in ours]
    assert link(Cells(records("a", ours) + records("b", theirs))).things == list(range(20)) * 2


def test_values_that_go_together_count_once():
    chance = random.Random(0)
    genera = [(word(chance), word(chance), word(chance)) for _ in range(30)]
    species = [*genera[:15], *genera]
    sources = [
        Record(
            source,
            {"Weight": f"{chance.randrange(10**5)} g"} | dict(zip(("Genus", "Family", "Order"), ranks, strict=True)),
        )
        for source in "ab"
        for ranks in species
    ]
    assert link(Cells(sources)).things == list(range(90))


def test_two_records_of_one_source_that_differ_anywhere_are_two_things():
    ours = things(30)
    found = link(Cells(records("a", [*ours, ours[0], (*ours[1][:-1], "1700")])))
    assert found.things[30:] == [0, 30]


def test_a_record_that_fits_two_namesakes_joins_neither():
    ours = things(60)
    ours[1] = (ours[0][0], *ours[1][1:])
    bare = [Record("b", {"name": values[0]}) for values in ours[1:]]
    assert link(Cells(records("a", ours) + bare)).things[60:] == [60, *range(2, 60)]


def test_the_users_pairs_hold_also_through_other_records():
    cells = Cells([record for source in "abc" for record in records(source, things(4))])
    found = link(cells, same=[(1, 2)], different=[(0, 8)]).things
    assert found[1] == found[2]
    assert found[0] != found[8] and found[4] in (found[0], found[8])
    with pytest.raises(gleanery.InputError, match="both one thing and two"):
        link(cells, same=[(0, 1), (1, 2)], different=[(2, 0)])
