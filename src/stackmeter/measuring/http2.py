"""Tell whether requests failed because their server takes nothing but HTTP/2."""

from collections.abc import Sequence

from stackmeter.generator import Exchange
from stackmeter.servers.address import Address
from stackmeter.servers.http2 import wants_http2

# What such servers give for HTTP/1.1. With 0, it was no answer that could be read.
_REFUSALS = {0, 400, 403, 421, 426, 505}


def speaks_only_http2(exchanges: Sequence[Exchange]) -> bool:
    """Asks the target, but only if every request to it was turned down as such a server would."""
    sent = [each for each in exchanges if each.url and not each.kept]
    if not sent or any(each.status not in _REFUSALS or each.success for each in sent):
        return False
    if any("Timeout" in each.problem for each in sent):
        return False
    address = Address.of_url(sent[0].url)
    # An answer in HTTP/1.1 shows that the server speaks it, unless that answer says otherwise.
    answered = any(each.status in (400, 403, 421) and "HTTP/2" not in each.answer for each in sent)
    return (address.protocol == "https" or not answered) and wants_http2(address)
