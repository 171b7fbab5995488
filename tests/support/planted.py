"""A value planted in every place where a user can put one, and the search for it."""

import base64
import hashlib
import re
import sys
from pathlib import Path

from tests.support import plans

TELLTALE = Path(__file__).with_name("telltale_server.py")


class Planted(dict):
    """Each is too short to be taken for a key by its look, so only its place can protect it."""

    def __missing__(self, place):
        self[place] = f"z{hashlib.sha256(place.encode()).hexdigest()[:4]}q7"
        return self[place]

    def found_in(self, folder, *printed):
        texts = {str(f): f.read_bytes() for f in folder.rglob("*") if f.is_file()}
        texts |= {f"output {n}": text.encode() for n, text in enumerate(printed)}
        texts["file names"] = " ".join(texts).encode()
        return sorted(
            (place, where)
            for where, text in texts.items()
            for place, value in self.items()
            if value.encode() in text or value.encode() in _decoded(text)
        )


def _decoded(text):
    logins = re.findall(rb"Basic ((?:[A-Za-z0-9+/=]{4})+)", text)
    return b" ".join(map(base64.b64decode, logins))


def taurus_file(scratch, secret):
    """Its servers repeat all that they are sent or given, and the last request fails on `b`."""
    (scratch / "rows.csv").write_text(f"row\n{secret['first row']}\n{secret['later row']}\n")
    (scratch / "body.txt").write_text(secret["body file"])
    jmx = plans.write_plan(
        scratch / "mine" / "mine.jmx",
        plans.variables(own=secret["jmx variable"]),
        plans.group(
            plans.script("PreProcessor", "Sign", f'vars.put("made", "{secret["script"]}");')
            + plans.request(f"/mine?a={secret['jmx path']}&amp;b=${{own}}&amp;c=${{made}}")
            + plans.request(f"/default?d=${{__P(unset,{secret['default']})}}")
        ),
    )
    shop = {
        "headers": {"X-Trace": secret["header"], "Referer": f"http://a/?r={secret['referer']}"},
        "cookies": [{"name": "taste", "value": secret["cookie"], "domain": "127.0.0.1"}],
        "variables": {"v": secret["variable"]},
        "properties": {"p": secret["property"], "n": 25},
        "data-sources": ["rows.csv"],
        "requests": [
            f"/find?n=25&w={secret['query']}",
            f"/find?n=25&w={secret['other query']}",
            f"/bare?{secret['bare query']}",
            "/cart",
            "/hook/${HOOK}",
            "/given?v=${v}&p=${__P(p)}&o=${__P(o,1)}&t=${__P(t,1)}&e=${PASSED}&r=${row}",
            {"url": "/form", "method": "POST", "body": {"pass": secret["form"]}},
            {
                "url": "/json",
                "method": "POST",
                "body": f'{{"tokens": ["{secret["list"]}"], "a": {{"b": "{secret["nested"]}"}}}}',
                "extract-regexp": {"ticket": '"ticket": "(\\w+)"'},
            },
            {"url": "/xml", "method": "POST", "body": f"<a><b>{secret['xml']}</b></a>"},
            {"url": "/file", "method": "POST", "body-file": "body.txt"},
            {"label": "next", "url": "/next", "headers": {"X-Next": "${ticket}"}},
        ],
    }
    env = {"TABLE": "cart", "GIVEN": secret["target env"], "TICKET": secret["answer"]}
    target = {"command": [sys.executable, str(TELLTALE)], "properties": {"t": secret["target's"]}}
    return {
        "comparison": {
            "targets": [{"name": name, "env": dict(env), **target} for name in "ab"],
            **{"warmup": 0, "rounds": 1, "starts": 1, "users": 1, "requests": 3},
        },
        "execution": [{"scenario": "shop"}, {"scenario": {"script": jmx}}],
        "scenarios": {"shop": shop},
        "settings": {"env": {"HOOK": secret["settings env"], "PASSED": "${INHERITED}"}},
    }
