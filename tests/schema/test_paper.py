from gleanery.link import Record
from gleanery.miners.schema import discover
from gleanery.miners.schema.label_index import LabelIndex
from gleanery.miners.schema.paper import same_entities
from gleanery.miners.schema.scenes import scene
from gleanery.results import Place


def person(n, born="Born", job="Job", sex="Sex"):
    values = (f"Person {n}", f"day {n}", ["baker", "pilot", "nurse"][n % 3], ["male", "female"][n % 2])
    return dict(zip(("name", born, job, sex), values, strict=True))


def test_an_entity_needs_the_same_name_and_overlapping_values():
    values = [person(1), person(1, born="Birthday"), person(1) | {"Born": "later"}, person(1) | {"name": "Other"}]
    assert same_entities([Record(str(n), found) for n, found in enumerate(values)]) == [0, 0, 1, 2]


def test_the_same_value_for_the_same_entity_joins_labels():
    records = [Record(s, person(n, born=label)) for s, label in (("a", "Born"), ("b", "Birthday")) for n in range(20)]
    born = next(a for a in discover(records, method="paper").attributes if a.name == "Born")
    assert [x.label for x in born.labels] == ["Born", "Birthday"]
    assert born.labels[1].why == "with 'Born' of a: the same value for 20 of 20 pairs of records"


def test_the_classifier_places_a_label_by_its_scenes():
    records = [Record("a", person(n)) for n in range(30)]
    records += [Record("b", person(n, job="Trade", sex="Gender")) for n in range(30, 50)]
    schema = discover(records, method="paper")
    names = schema.names()
    assert (names["b", "Trade"], names["b", "Gender"]) == (names["a", "Job"], names["a", "Sex"])
    assert len(schema.attributes) == 4


def test_concurrence_keeps_labels_apart_whatever_their_scenes():
    records = [Record("a", person(n)) for n in range(30)]
    records += [Record("a", person(n) | {"Sex of partner": "female"}) for n in range(30, 40)]
    assert len(discover(records, method="paper").attributes) == 5


def test_a_scene_has_the_features_of_the_paper_s_table():
    index = LabelIndex([Record("a", person(1), places={"Job": Place(3, before="in Oslo. Job:")})])
    assert scene(index, 2, 0, {1: 7}) == {
        "value": "pilot",
        "previous label": "born",
        "previous type": "7",
        "next label": "sex",
        "word before": "oslo",
        "word after": "pilot",
    }
