import pytest
import yaml

from stackmeter.config.masked_settings import masked_command, masked_settings


@pytest.mark.parametrize(
    "command",
    [
        "node server.js",
        "npm start",
        "$PYTHON -m http.server $PORT",
        "java -jar target/app.jar --port=8080",
        "uvicorn main.app --workers 4",
    ],
)
def test_an_ordinary_command_is_shown_as_it_was_typed(command):
    assert masked_command(command) == masked_command(command.split()) == command


@pytest.mark.parametrize(
    "words",
    [
        "--password {}",
        "--db={}",
        "--requirepass {}",
        "-p{}",
        "-a {}",
        "postgres://shop:{}@db/shop",
        "http://db/?key={}",
        "&& DB={} serve",
        "token {}",
    ],
)
@pytest.mark.parametrize("secret", ["hunter", "s3cr3t-Zq81xK", "aGVs/bG8rd29ybGQ=="])
def test_no_value_that_may_be_a_secret_is_shown(words, secret):
    assert secret.strip("=") not in masked_command(f"server {words.format(secret)}")


def test_a_taurus_file_keeps_its_settings_and_loses_its_values():
    typed = """
    comparison:
      margin: 10%
      seed: 123456
      explain: auto
      fail-if-worse: {mean: 20%}
      targets:
        - express
        - {name: new, command: [node, server.js, --key, sesame1], env: {name: sesame2, POOL: 8}}
        - {url: "http://me:sesame3@localhost:81/?q=sesame4", properties: {n: 987654321}}
    execution:
      - {scenario: shop, users: [10, 100]}
      - {scenario: {requests: [/sesame5]}, unknown: sesame6}
    """
    shown = masked_settings(yaml.safe_load(typed))

    assert "sesame" not in str(shown) and "987654321" not in str(shown)
    assert shown["comparison"] | {"targets": 0} == yaml.safe_load(typed)["comparison"] | {
        "targets": 0
    }
    assert shown["comparison"]["targets"][:2] == [
        "express",
        {"name": "new", "command": "node server.js --key ***", "env": {"name": "***", "POOL": 8}},
    ]
    assert shown["execution"][0] == {"scenario": "shop", "users": [10, 100]}
