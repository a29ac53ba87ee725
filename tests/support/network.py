"""Addresses on loopback that belong to the tests."""

import socket

# Bound for as long as the tests run and never listened on, so that no other program can answer there.
_unheard = socket.socket()
_unheard.bind(("127.0.0.1", 0))
DEAD_HOST = f"127.0.0.1:{_unheard.getsockname()[1]}"
DEAD_URL = f"http://{DEAD_HOST}"

# Python that is refused a connection, at a port which it has bound itself.
DIAL_NOBODY = (
    "import socket as s; a = s.socket(); a.bind(('127.0.0.1', 0)); s.create_connection(a.getsockname())"
)
