"""Read curl commands, as a browser's "Copy as cURL" gives them or as a script has them."""

import getopt
import re
from collections import defaultdict
from dataclasses import fields, replace
from typing import Any

from stackmeter.errors import StackmeterError
from stackmeter.importing.curl import urls
from stackmeter.importing.curl.flags import DATA_FLAGS, FORM_FLAGS, CurlFlags
from stackmeter.importing.curl.shell import Command, ShellReader
from stackmeter.importing.parameters import Parameters, lacking
from stackmeter.importing.requests import Imported, Request
from stackmeter.importing.selection import LeftOutError, Selection

# In getopt's notation, each after its letter if it has one.
_OF_THE_REQUEST = """
    X:request= H:header= d:data= data-ascii= data-raw= data-binary= data-urlencode= json= F:form=
    form-string= T:upload-file= url= url-query= u:user= oauth2-bearer= b:cookie= c:cookie-jar=
    A:user-agent= e:referer= r:range= compressed L:location location-trusted I:head G:get g:globoff
    path-as-is
"""
# These change only what curl prints, or ask for what JMeter does anyway.
_IDLE = """
    s:silent S:show-error v:verbose i:include k:insecure f:fail fail-with-body http1.1 N:no-buffer
    basic o:output= O:remote-name J:remote-header-name w:write-out= D:dump-header= #:progress-bar
    no-progress-meter q:disable cacert= noproxy= trace= trace-ascii= stderr= create-dirs
"""
# These are about the connection, which is the run's to make.
_UNUSED = """
    http2 http2-prior-knowledge http3 0:http1.0 m:max-time= connect-timeout= retry= retry-delay=
    retry-max-time= max-redirs= limit-rate= resolve= connect-to= x:proxy= 4:ipv4 6:ipv6 tlsv1.2
    tlsv1.3
"""
_SYNONYMS = {"request": "method", "data_ascii": "data", "location_trusted": "location"}

_OPTIONS = [each.rpartition(":") for each in (_OF_THE_REQUEST + _IDLE + _UNUSED).split()]
_LONG = {f"-{letter}": f"--{name.rstrip('=')}" for letter, _, name in _OPTIONS if letter}
_UNUSED_FLAGS = {f"--{each.rpartition(':')[2].rstrip('=')}" for each in _UNUSED.split()}

_CURL = re.compile(r"(?m)(?:^|[|;&])[ \t]*(?:\$ |time |\w+=\S* )*(?:/[\w/]*/)?curl(?:\.exe)?\s")
_JSON_OR_YAML = re.compile(r"""(?:\s*+#.*+)*+\s*+(?:[{\[%]|---|["']?[\w~.-]+["']? *:\s)""")
_FOR_WINDOWS = re.compile(r'\s*curl(?:\.exe)? +(?:(?:-\S+ +)*\^"|.* [\^`]\r?\n)')


def is_curl(text: str) -> bool:
    """A description may quote a command."""
    return not _JSON_OR_YAML.match(text) and bool(_CURL.search(text))


def read_curl(name: str, script: str, parameters: Parameters, site: str | None = None) -> Imported:
    if _FOR_WINDOWS.match(script):
        raise StackmeterError(
            "That command is quoted for Windows' cmd or PowerShell. Copy it again with Copy as "
            "cURL (bash)."
        )
    selection, jars = Selection(name), set[str]()
    shell = ShellReader(selection, parameters)
    for command in shell.curl_commands(script):
        with selection.trying(command.name):
            for request in _requests(command, shell, jars, selection):
                selection.add(request)
    selection.keep_one_site(site, selection.requests[0].origin if selection.requests else None)
    return replace(
        selection.imported(),
        keeps_cookies=bool(jars),
        wanted=shell.wanted,
        from_environment=shell.from_environment,
    )


def _requests(
    command: Command, shell: ShellReader, jars: set[str], selection: Selection
) -> list[Request]:
    """`jars` are the files that commands so far keep cookies in, as each user will."""
    given = _options(command.words, selection)
    jars.update(given["cookie_jar"])
    given["cookie"] = [each for each in given["cookie"] if each not in jars]
    values: dict[str, Any] = {}
    for each in fields(CurlFlags):
        if typed := given[each.name]:
            values[each.name] = typed if each.default == () else each.default is False or typed[-1]
    flags = CurlFlags(**values, stdin=command.stdin)
    # The rest of an unset variable's uses can wait for the run.
    needed = [*given["user"], *(re.split(r"(?<!/)[/?](?!/)", url)[0] for url in given["url"])]
    needed += [*given["method"], *(each.partition(":")[0] for each in given["header"])]
    if unset := [name for name, text in shell.wanted.items() if text in " ".join(needed)]:
        raise lacking(unset)
    if not given["url"]:
        raise LeftOutError("It has no URL. Copy it again, whole.")
    for difference in flags.differences():
        selection.note(difference)
    addresses: list[str] = []
    for url in given["url"]:
        several = [url] if given["globoff"] else urls.expanded(url)
        if several is None:
            selection.note("Brackets in the URL are sent as text, as with -g, by", command.name)
        addresses += several or [url]
    as_is = bool(given["path_as_is"])
    return [flags.request(urls.whole(each, path_as_is=as_is)) for each in addresses]


def _options(words: list[str], selection: Selection) -> defaultdict[str, list[Any]]:
    """The values of each, by its name in `CurlFlags`."""
    short = "".join(letter + ":" * name.endswith("=") for letter, _, name in _OPTIONS if letter)
    given = defaultdict[str, list[Any]](list)
    try:
        options, given["url"] = getopt.gnu_getopt(words, short, [name for *_, name in _OPTIONS])
    except getopt.GetoptError as error:
        raise LeftOutError(
            f"It cannot be imported: {error}. Remove that option, and add what it does to the "
            "Taurus file that `stackmeter import` writes."
        ) from None
    for option, value in options:
        flag = _LONG.get(option, option)
        name = flag[2:].replace("-", "_")
        name = _SYNONYMS.get(name, name)
        if flag in _UNUSED_FLAGS:
            selection.note("A run makes its own HTTP/1.1 connections, so it does not use", flag)
        elif name in DATA_FLAGS + FORM_FLAGS:
            given["data" if name in DATA_FLAGS else "form"].append((name, value))
        else:
            given[name].append(value)
    return given
