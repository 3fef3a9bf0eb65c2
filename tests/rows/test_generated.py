"""A generated site gives back the table that it was made from, from any three rows that tell its columns apart."""

import generated_lists
import pytest
from bridges import table


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("is_list", [True, False], ids=["list", "pages"])
def test_a_generated_site(ask, seed, is_list):
    site = generated_lists.site(seed, is_list)
    assert table(ask(site.pages, " ".join(site.columns), site.examples)) == set(site.rows)
