"""The link check is quiet on apps that work."""

import pytest
from conftest import BUILT

from support.skew import check, errors


@pytest.mark.parametrize("name", sorted(war.stem for war in BUILT.glob("*.war")))
def test_a_working_app_has_no_link_errors(host, name):
    assert errors(check(host.base, name)) == []
