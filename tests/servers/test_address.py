import socket

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.servers import address
from stackmeter.servers.address import LOOPBACK, Ports, own_address


@pytest.mark.parametrize("wanted", ["203.0.113.7", "0.0.0.0", "224.0.0.1", "::1", "my-host", ""])
def test_an_address_that_is_not_this_machines_is_refused_with_those_that_are(wanted):
    with pytest.raises(StackmeterError, match=r"comparison\.listen .* 127\.0\.0\.1"):
        own_address(wanted)


@pytest.fixture
def two_ports(monkeypatch):
    monkeypatch.setattr(address, "_PORTS", range(19_990, 19_992))


def test_two_runs_never_choose_the_same_port_while_their_servers_start(two_ports):
    with Ports().reserved(LOOPBACK) as first, Ports().reserved(LOOPBACK) as second:
        assert first != second
        with pytest.raises(StackmeterError, match="No port"):
            Ports().take()


def test_a_port_that_is_in_use_or_was_used_is_passed_over(two_ports):
    ports = Ports()
    with socket.create_server((LOOPBACK, 19_990)):
        assert ports.take() == 19_991
        with pytest.raises(StackmeterError, match="No port"):
            ports.take()
