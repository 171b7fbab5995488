"""An address that refuses every connection, to stand for a network that is gone."""

import socket
from contextlib import contextmanager


@contextmanager
def dead_end():
    """The port is held without listening, so that nothing else can take it meanwhile."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}/"
