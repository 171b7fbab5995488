"""One rule masks a secret, wherever it is written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.config.secrets import Secrets


@pytest.mark.parametrize(
    "form",
    [
        "/items?page=2&api-key={}&more=1",
        "scenarios.shop.properties.credential={}",
        '{{"user": "ann", "Password" : "{}"}}',
        "<ns:clientSecret>{}</ns:clientSecret>",
        'name="token"\r\n\r\n{}\r\n',
    ],
)
@settings(derandomize=True, deadline=None, database=None, max_examples=20)
@given(value=st.text("abcXYZ019%+_.-", min_size=1))
def test_a_value_whose_name_marks_it_is_masked_and_nothing_else(form, value):
    assert Secrets().scrub(form.format(value)) == form.format("***")
