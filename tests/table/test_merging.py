"""What merging does to a row's cells, its columns and its confidence."""

import gleanery

LAMPS = [{"name": f"{wood} Lamp", "Maker": f"{wood[::-1]} Works"} for wood in ("Alder", "Birch", "Cedar", "Elm", "Fir")]


def test_a_sign_or_an_accent_is_voted_on():
    def shop(grade, town):
        return [LAMPS[0] | {"Grade": grade, "Town": town}, *LAMPS[1:]]

    merged = gleanery.schema(shop("B-", "Pena"), shop("B+", "Peña"), shop("B+", "Peña"), merge=True)
    [row] = (row for row in merged if row.values["name"] == "Alder Lamp")
    assert (row.values["Grade"], row.values["Town"]) == ("B+", "Peña")


def test_a_figure_never_stands_under_another_year():
    years = [2021, 2021, 2021, 1990, 1990]
    dated = [lamp | {f"Sold ({year})": f"{n + 1},200"} for n, (lamp, year) in enumerate(zip(LAMPS, years, strict=True))]
    merged = gleanery.schema(dated, merge=True)
    assert {row.values["name"] for row in merged if row.values.get("Sold (1990)")} == {"Elm Lamp", "Fir Lamp"}
    general = gleanery.schema(dated, [lamp | {"Sold": f"{n + 1},200"} for n, lamp in enumerate(LAMPS)], merge=True)
    assert general.columns == ["name", "Maker", "Sold"]


def test_a_rows_confidence_includes_the_doubt_of_its_merge():
    merged = gleanery.schema(LAMPS, [*LAMPS[:3], {"name": "Elm Lamp"}], merge=True)
    confidence = {row.values["name"]: row.confidence for row in merged}
    assert len(merged) == 5
    assert 0.5 < confidence["Elm Lamp"] < confidence["Alder Lamp"] <= confidence["Fir Lamp"] == 1
