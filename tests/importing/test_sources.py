"""`stackmeter import`, on each kind of source."""

import json

import pytest
import yaml
from typer.testing import CliRunner

from stackmeter.cli.main import app
from stackmeter.errors import StackmeterError
from stackmeter.importing import documents, sources
from stackmeter.importing.choices import Choices
from tests.support import plans
from tests.support.recordings import entry, har
from tests.support.taurus import read_arguments

CHROME = r"""curl 'https://shop.test/api/orders?page=2&access_token=hush-query' \
  -H 'accept-encoding: gzip, zstd' \
  -H 'authorization: Bearer hush-bearer' \
  -H 'content-length: 99' \
  -H 'content-type: application/json' \
  -b 'sid=hush-cookie; theme=dark' \
  --data-raw $'{"note":"it\'s\\n-\u00e9","password":"hush-pw"}' \
  --compressed ;
curl 'https://ads.test/pixel'
"""
DESCRIPTION = """
openapi: 3.1.0
servers: [{url: "https://{region}.shop.test/v1", variables: {region: {default: eu}}}]
security: [{bearer: []}]
paths:
  /items:
    get:
      security: []
      parameters:
      - {name: tag, in: query, example: [a b, c]}
      - {name: since, in: query, schema: {type: string, example: 2024-01-31}}
      - {name: limit, in: query, schema: {default: 20}}
      - {name: sort, in: query, required: true, schema: {enum: [new, old]}}
    post:
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}
  /items/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get: {}
  /users/{name}:
    get: {parameters: [{name: name, in: path, required: true, schema: {type: string}}]}
  /far:
    get: {parameters: [{$ref: "https://shop.test/more.yml#/x"}]}
components:
  securitySchemes: {bearer: {type: http, scheme: bearer}}
  parameters: {id: {name: id, in: path, examples: {one: {value: 7/8}}}}
  schemas:
    Item:
      required: [name]
      properties:
        id: {readOnly: true, example: 1}
        name: {example: tea}
        part: {$ref: "#/components/schemas/Part"}
    Part: {properties: {parts: {items: {$ref: "#/components/schemas/Part"}}}}
"""


@pytest.fixture
def imported(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(content, *flags, name="source"):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / name).write_bytes(data)
        result = CliRunner().invoke(app, ["import", name, *flags], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        config = yaml.safe_load(result.stdout)
        run.text, run.notes, run.config = result.stdout, result.stderr, config
        return next(iter(config["scenarios"].values()))

    return run


@pytest.mark.integration
def test_a_copied_curl_command_becomes_one_request_without_its_credentials(imported):
    scenario = imported(CHROME)
    assert scenario["requests"] == [
        {
            "label": "POST /api/orders",
            "url": "/api/orders?page=2&access_token=${ACCESS_TOKEN}",
            "method": "POST",
            "body": '{"note":"it\'s\\n-é","password":"${PASSWORD}"}',
        }
    ]
    assert scenario["headers"] == {
        "Accept": "*/*",
        "Cookie": "${COOKIE}",
        "accept-encoding": "gzip",
        "authorization": "Bearer ${TOKEN}",
        "content-type": "application/json",
    }
    assert "hush" not in imported.text + imported.notes
    assert set(imported.config["settings"]["env"]) == {
        "COOKIE",
        "TOKEN",
        "ACCESS_TOKEN",
        "PASSWORD",
    }
    assert "ads.test" in imported.notes
    assert "shop.test" not in str(imported.config["comparison"])


@pytest.mark.integration
def test_a_command_is_read_from_standard_input_or_from_its_argument():
    command = "curl -sSL -XPUT -u ann:hush-pw http://shop.test/a"
    for arguments, given_input in ((["-"], command), ([command], None)):
        text = CliRunner().invoke(app, ["import", *arguments], input=given_input).stdout
        scenario = yaml.safe_load(text)["scenarios"]["imported"]
        assert scenario["headers"]["Authorization"] == "Basic ${CREDENTIALS}"
        assert [(r["method"], r["follow-redirects"]) for r in scenario["requests"]] == [
            ("PUT", True)
        ]


RECORDING = har(
    entry("http://shop.test/", status=301, kind="document"),
    entry("https://shop.test/", kind="document", headers={"If-None-Match": "x"}),
    entry("https://shop.test/logo.png", kind="image"),
    entry("https://api.test/1"),
    entry("https://shop.test/gone", status=404),
    entry("https://shop.test/cart", "POST", body="{}"),
)


def urls(scenario):
    return [step if isinstance(step, str) else step["url"] for step in scenario["requests"]]


def test_a_har_gives_the_main_sites_requests_in_order_and_says_what_it_left_out(imported):
    assert urls(imported(json.dumps(RECORDING))) == ["/", "/cart"]
    assert all(words in imported.notes for words in ("api.test", "/logo.png", "/gone"))
    assert "If-None-Match" not in imported.text
    assert urls(imported(json.dumps(RECORDING), "--static")) == ["/", "/logo.png", "/cart"]
    assert urls(imported(json.dumps(RECORDING), "--site", "API.test")) == ["/1"]


def test_a_har_with_a_byte_order_mark_and_windows_line_ends_gives_the_same(imported):
    saved = json.dumps(RECORDING, indent="\t").replace("\n", "\r\n").encode("utf-8-sig")
    assert imported(saved) == imported(json.dumps(RECORDING))


def test_openapi_gives_its_reads_with_their_examples_and_the_reason_for_each_skip(imported):
    reads, one = imported(DESCRIPTION)["requests"]
    assert reads["url"] == "/v1/items?tag=a%20b&tag=c&since=2024-01-31&sort=new"
    assert one == {
        "label": "GET /items/{id}",
        "url": "/v1/items/7%2F8",
        "headers": {"Authorization": "Bearer ${API_TOKEN}"},
    }
    assert "POST /items. Anything but GET and HEAD is sent only with --writes" in imported.notes
    assert "/users/{name}. No value is known for name. Give --param name=VALUE" in imported.notes
    assert "GET /far. https://shop.test/more.yml is not fetched" in imported.notes


def test_openapi_gives_writes_when_asked(imported):
    write = imported(DESCRIPTION, "--writes")["requests"][1]
    assert (write["method"], json.loads(write["body"])) == ("POST", {"name": "tea"})


def test_a_plan_with_several_addresses_gets_a_hosts_block_that_keeps_none(imported, tmp_path):
    requests = 2 * plans.request("/") + plans.request("/", domain="cdn.test")
    plan = tmp_path / "p.jmx"
    plans.write_plan(plan, plans.group(requests), address={"domain": "shop.test"})
    assert imported(plan.read_text(), name="p.jmx") == {"script": "p.jmx"}
    assert imported.config["comparison"]["hosts"] == {"shop.test": "target", "cdn.test": "skip"}


def test_a_taurus_file_is_copied_without_its_credentials_and_then_runs(
    imported, tmp_path, monkeypatch
):
    login = {
        "url": "/in",
        "body": {"password": "hush-pw"},
        "extract-jsonpath": {"token": "$.token"},
    }
    scenario = {"store-cookie": True, "headers": {"X-Api-Key": "hush-key"}, "requests": [login]}
    theirs = {"execution": [{"scenario": "s", "concurrency": 4}], "scenarios": {"s": scenario}}
    copy = imported(yaml.safe_dump(theirs))
    assert "hush" not in imported.text
    assert copy["requests"][0]["extract-jsonpath"] == {"token": "$.token"}
    (tmp_path / "copy.yml").write_text(imported.text)
    for name in ("PASSWORD", "X_API_KEY"):
        monkeypatch.setenv(name, "given")
    assert read_arguments(tmp_path, "copy.yml")[1].plans[0].load.max_users == 4


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (json.dumps(RECORDING)[:-30], "cut short"),
        ('{"log": {"entries": [{"request": {}}]}}', r"entries\[0\].request.method"),
        ('{"log": {"entries": []}}', "no HTTP request"),
        ("swagger: '1.2'", "neither OpenAPI 3 nor Swagger 2"),
        ('{"order": [], "requests": []}', "Export it as 2.1"),
        ('{"name": "dev", "values": []}', "Postman environment"),
        ('{"item": [{"request": {"header": 5}}]}', r"item\[0\].request.header"),
        ("openapi: 3.0.0\npaths: {}\npaths: {}", "twice, on line 3"),
        ("openapi: 3.0.0\npaths: " + "[" * 500, "nested too deeply"),
        ("openapi: 3.0.0\npaths: {/a: {post: {}}}", "--writes"),
        ("openapi: 3.0.0\npaths: {/a: {get: {parameters: 5}}}", "description is not valid"),
        ("```sh\ncurl shop.test\n```", "Markdown fence"),
        ("openapi: 3.0.0\npaths: {/a: {get: {parameters: [{name: a, in: URL}]}}}", "in: URL"),
        ("a: [", "not valid JSON or YAML"),
        ("", "none of a JMeter plan"),
        ("<jmeterTestPlan>", "not a JMeter plan"),
        (b"\xff\xfe{\x00", "UTF-8"),
        ("curl 'http://shop.test", "Copy it again"),
        ('curl ^"http://shop.test^"', "bash"),
        ("curl --digest http://shop.test", "option --digest not recognized"),
        ("curl -H 'A: b'", "no URL"),
        ("curl 'http://[oops/'", "neither an option nor an HTTP URL"),
    ],
    ids=lambda value: str(value)[:30],
)
@pytest.mark.integration
def test_a_broken_file_gets_its_cause(imported, content, words):
    with pytest.raises(StackmeterError, match=words):
        imported(content)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.har").open("wb") as file:
        file.truncate(documents.MAX_SOURCE_BYTES + 1)
    with pytest.raises(StackmeterError, match="over the limit of 200 MB"):
        sources.read_source(tmp_path / "big.har", Choices())


def test_a_file_that_exists_is_never_overwritten(imported, tmp_path):
    (tmp_path / "mine.yml").write_text("mine")
    with pytest.raises(StackmeterError, match="exists already"):
        imported(CHROME, "-o", "mine.yml")
    assert (tmp_path / "mine.yml").read_text() == "mine"
