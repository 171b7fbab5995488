"""What reaches the server where JMeter's own client would send something else, or nothing."""

import zipfile

import pytest
import yaml

from stackmeter.jmeter.plugin_needs import STOCK_FUNCTIONS
from stackmeter.tools.jmeter import jmeter_home
from tests.support.plans import element, group, headers, request, write_plan
from tests.support.runs import run_stackmeter
from tests.support.sites import sites

pytestmark = pytest.mark.integration

FOLLOWS = {"follow_redirects": "true"}
RANDOM = '{"order": "${__UUID()}"}'
NAME = "Ärger €"  # its UTF-8 has bytes from 0x80 to 0x9f


def expecting(pattern, scope="parent"):
    fields = {"Assertion.test_field": "Assertion.response_data", "Assertion.scope": scope}
    extra = (
        f'<collectionProp name="Asserion.test_strings"><stringProp name="1">{pattern}</stringProp>'
        '</collectionProp><intProp name="Assertion.test_type">1</intProp>'
    )
    return element("ResponseAssertion", "Body", extra=extra, **fields)


def wire(folder):
    json = headers(**{"Content-Type": "application/json"})
    return write_plan(
        folder / "wire.jmx",
        element("CookieManager", "Cookies"),
        group(
            request("/post/307?to=/post/end", "post", json, RANDOM, method="POST", **FOLLOWS)
            + request(
                "/put/308?to=/put/307?to=/put/end", "put", json, RANDOM, method="PUT", **FOLLOWS
            )
            + request("/get/307?to=/get/end", "get", json, RANDOM, **FOLLOWS)
            + request(
                "/auto/308?to=/auto/end", "auto", json, RANDOM, method="POST", auto_redirects="true"
            )
            + request(
                "/page/307?to=/page/end",
                "page",
                json,
                RANDOM,
                method="POST",
                image_parser="true",
                **FOLLOWS,
            )
            + request(
                "/form/redirect?to=/form/307?to=/form/end",
                "form",
                "",
                "a=1",
                method="POST",
                **FOLLOWS,
            )
            + request("/stay/307?to=/stay/end", "stay", "", "a=1", method="POST")
            + request(
                "/redirect?to=/name", "last", expecting("..served.*", "all"), auto_redirects="true"
            )
            + request(
                "/zstd", "packed", expecting("(fine){40}") + headers(**{"Accept-Encoding": "zstd"})
            )
            + request("/secure")
            + request("/account", children=headers(Tenant="${tenant}", Price=r"\${price}"))
        ),
    )


def broken(folder):
    sums = (
        '<collectionProp name="UserParameters.names"><stringProp name="1">n</stringProp>'
        '</collectionProp><collectionProp name="UserParameters.thread_values">'
        '<collectionProp name="1"><stringProp name="1">${__intSum(one,two)}</stringProp>'
        "</collectionProp></collectionProp>"
    )
    never = {"IfController.condition": "false", "IfController.useExpression": "true"}
    hidden = request("/admin") + request("/users/${id}") + element("DebugSampler", "Debug")
    return write_plan(
        folder / "broken.jmx",
        group(
            request("/home")
            + element("IfController", "Never", hidden, **never)
            + request("/thrown", children=element("UserParameters", "Sum", extra=sums))
        ),
    )


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wire")
    typed = {
        "url": "/typed/307?to=/typed/end",
        "method": "OPTIONS",
        "body": "as typed",
        "headers": {"X-Name": NAME.encode().decode("latin-1")},
    }
    with sites("plain", "named") as (plain, named):
        named.require_server_name()
        scenarios = [{"script": wire(folder)}, {"requests": [typed]}, {"script": broken(folder)}]
        config = {
            "comparison": {"targets": [plain.url, named.url]},
            "execution": [{"scenario": each} for each in scenarios],
        }
        (folder / "t.yml").write_text(yaml.safe_dump(config))
        done = run_stackmeter(folder, "check", "t.yml")
    done.plain, done.named = plain, named
    return done


@pytest.mark.parametrize(
    ("folder", "method", "hops"),
    [
        ("/post", "POST", 2),
        ("/put", "PUT", 3),
        ("/get", "GET", 2),
        ("/auto", "POST", 2),
        ("/page", "POST", 2),
    ],
)
def test_307_and_308_keep_the_method_and_the_very_same_body(check, folder, method, hops):
    seen = check.plain.at(folder)
    assert seen[-1].path == f"{folder}/end"
    assert seen[0].body.startswith(b'{"order": "')
    assert [(each.method, each.body, each.all("Content-Type")) for each in seen] == [
        (method, seen[0].body, ["application/json"])
    ] * hops


def test_a_post_that_has_become_a_get_stays_one(check):
    seen = [(each.method, each.body) for each in check.plain.at("/form")]
    assert seen == [("POST", b"a=1"), ("GET", b""), ("GET", b"")]


def test_a_request_that_follows_no_redirects_stops_at_a_307(check):
    assert check.plain.counts("/stay") == {"/stay/307": 1}


def test_a_typed_request_keeps_its_method_body_and_every_byte_of_a_header(check):
    seen = [(each.method, each.body, each.all("X-Name")) for each in check.plain.at("/typed")]
    assert seen == [("OPTIONS", b"as typed", [NAME])] * 2


def test_with_redirect_automatically_assertions_see_only_the_last_answer(check):
    assert check.output.count("ok     last") == 2


def test_zstd_is_asked_for_and_assertions_see_the_text(check):
    assert check.plain.at("/zstd")[0].all("Accept-Encoding") == ["zstd"]
    assert check.output.count("ok     packed") == 2


def test_a_secure_cookie_goes_back_to_a_target_without_tls(check):
    assert check.plain.at("/account")[0].all("Cookie") == ["guarded=yes"]


def test_localhost_is_named_in_the_tls_handshake(check):
    assert check.named.counts() == check.plain.counts()


def test_a_sampler_that_throws_is_named_and_would_stop_a_run(check):
    assert check.status == 1
    problem = check.output.rpartition("Error: ")[2]
    assert problem.startswith("A sampler of plan broken threw")
    assert "At '/thrown': NumberFormatException" in problem
    assert not check.plain.at("/thrown")


def test_the_samplers_that_were_not_reached_are_listed(check):
    assert check.output.count("did not reach 3 samplers: '/admin', '/users/{id}', '/thrown'.") == 2
    assert check.output.count("did not reach") == 2


def test_a_variable_that_goes_out_as_text_is_named_unless_it_was_meant_to(check):
    assert check.plain.at("/account")[0].all("Tenant") == ["${tenant}"]
    assert check.output.count("has no value: tenant in '/account'.") == 2


def test_the_stock_functions_are_those_that_jmeter_has():
    (jar,) = (jmeter_home() / "lib" / "ext").glob("ApacheJMeter_functions*.jar")
    with zipfile.ZipFile(jar) as archive:
        services = archive.read("META-INF/services/org.apache.jmeter.functions.Function")
        classes = [
            archive.read(f"{each.replace('.', '/')}.class") for each in services.decode().split()
        ]
    found = [
        [key for key in STOCK_FUNCTIONS if len(key).to_bytes(2, "big") + key.encode() in code]
        for code in classes
    ]
    assert sorted(found) == sorted([key] for key in STOCK_FUNCTIONS)
