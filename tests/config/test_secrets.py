"""A value is shown only if it is known to be harmless."""

import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.config.known_secrets import Secrets
from stackmeter.config.secrets import masked_body, masked_header, masked_url, only_words

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=40)
NAMES = st.from_regex(r"x[a-z]{0,8}", fullmatch=True)
VALUES = st.from_regex(r"[a-z]{2}[A-Z0-9_.%+-]{2,20}[a-z]", fullmatch=True)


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
@SEEDED
@given(value=st.text("abcXYZ019%+_-", min_size=1))
def test_a_value_whose_name_marks_it_is_masked_and_nothing_else(form, value):
    assert Secrets().scrub(form.format(value)) == form.format("***")


@pytest.mark.parametrize(
    ("mask", "form"),
    [
        (masked_url, "/a?n=25&{name}={value}&sort=name"),
        (masked_url, "https://host/a;{name}={value}"),
        (masked_url, "/a#{name}={value}"),
        (Secrets().scrub, '127.0.0.1 "GET /a?n=25&{name}={value} HTTP/1.1" 200'),
        (Secrets().scrub, "Could not send http://host/a?{name}={value}."),
        (masked_body, "n=25&{name}={value}"),
        (masked_body, '{{"n": 25, "{name}": [{{"a": ["{value}", true]}}]}}'),
        (masked_body, '{{"id": ${{id}}, "{name}": "{value}'),
    ],
)
@SEEDED
@given(name=NAMES, value=VALUES)
def test_so_is_one_under_any_other_name(mask, form, name, value):
    assert mask(form.format(name=name, value=value)) == form.format(name=name, value="***")


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("/a?page=2&limit=100000&on=true&lang=en&from=2025-01-31&wsdl", None),
        ("/a?id=${id}&r=${__Random(1,9)}&key={key}&t=${__P(token)}", None),
        ("/a?t=${__P(t,hush-hush)}&u=${__base64Encode(ann:hush)}", "/a?t=***&u=***"),
        ("/a?pin=1234&code=482913&q=two words", "/a?pin=***&code=***&q=***"),
        ("/a?Zq8xK2mP4w", "/a?***"),
        ("/a?Zq8xK2mP4w==", "/a?***"),
        ("/a?id={0b1f77c2-9a}", "/a?id=***"),
        ("http://ann:hush@host/a", "http://***@host/a"),
    ],
)
def test_what_is_harmless_in_a_url(given, shown):
    assert masked_url(given) == (shown or given)


def test_other_bodies_and_headers_are_masked_whole():
    assert masked_body("<a>hush</a>") == masked_body("any text") == "***"
    assert masked_header("X-Unheard-Of", "hush") == "***"
    assert masked_header("Accept", "text/html, */*") == "text/html, */*"


def test_a_servers_words_stay_and_its_keys_go():
    said = "NullPointerException at line 4120: no order {} for {}"
    uuid = "550e8400-e29b-41d4-a716-446655440000"
    assert only_words(said.format(uuid, "Zq8xK2mP")) == said.format("***", "***")


@pytest.mark.parametrize("echo", [str, quote, quote_plus, lambda text: json.dumps(text)[1:-1]])
def test_a_value_is_found_however_it_is_echoed(echo):
    secrets, value = Secrets(), 'a "b" & é+7'
    secrets.add_url(f"/a?x={quote_plus(value)}")
    assert secrets.scrub(f"bad ({echo(value)})") == "bad (***)"


def test_values_that_overlap_leave_no_part_of_either():
    secrets = Secrets()
    secrets.add(["a1b2c3d4", "c3d4e5f6", "a1b2"])
    assert secrets.scrub("xa1b2c3d4e5f6y a1b2") == "x***y ***"


def test_the_name_of_a_field_that_was_sent_masks_its_other_values_too():
    secrets = Secrets()
    secrets.add_body('{"login": "ann"}')
    assert secrets.scrub('level=info login=carla {"login": "dora"}') == (
        'level=info login=*** {"login": "***"}'
    )


def test_inherited_values_are_masked_but_for_those_that_describe_the_machine(monkeypatch, tmp_path):
    hidden = {"CI_DEPLOY_TOKEN": "hush", "UNHEARD_OF": "k3-9fa-x7", "PIN": "4821"}
    shown = {"NODE_ENV": "production", "NODE_VERSION": "24.1.0-rc1", "OUT": str(tmp_path)}
    shown |= {"API": "http://127.0.0.1:8080/v1", "DB_HOST": "db01a.example.com"}
    for name, value in (hidden | shown | {"DATABASE_URL": "mysql://ann:sesame@db/x"}).items():
        monkeypatch.setenv(name, value)
    scrub = Secrets.inherited().scrub

    assert {scrub(value) for value in [*hidden.values(), "sesame"]} == {"***"}
    assert [scrub(value) for value in shown.values()] == list(shown.values())


@pytest.mark.parametrize("value", ["cart", "order_items", "checkouts"])
def test_a_setting_that_a_path_repeats_is_no_secret(value):
    secrets = Secrets()
    secrets.add_setting("SESSION_TABLE", value)
    secrets.add_public([f"/{value}"])
    assert secrets.scrub(f"GET /{value} failed") == f"GET /{value} failed"


@SEEDED
@given(
    st.lists(st.lists(st.sampled_from(["/a", "?k=", "hush", "more", "***", " (2)"])).map("".join))
)
def test_labels_that_differ_stay_apart_and_are_masked_only_once(labels):
    secrets, again = Secrets(), Secrets()
    for each in (secrets, again):
        each.add(["hush"])
    secrets.labels(labels)
    shown = [secrets.label(label) for label in labels]

    assert len(set(shown)) == len(set(labels))
    assert not any("?k=hush" in label for label in shown)
    assert again.labels(shown) == {}
