"""Passes a secret to the worker in memory, as a job's arguments are stored. They hold a ticket, good for one use."""

import hmac
import secrets
import socket
import threading
from contextlib import suppress

from explorer.errors import UserError

PATIENCE_SECONDS = 3600


def offer(secret: str) -> str:
    listener, token = socket.create_server(("127.0.0.1", 0)), secrets.token_hex(16)
    listener.settimeout(PATIENCE_SECONDS)
    ticket = f"{listener.getsockname()[1]}:{token}"
    threading.Thread(target=_serve, args=(listener, token, secret), daemon=True).start()
    return ticket


def collect(ticket: str) -> str:
    port, _, token = ticket.partition(":")
    with suppress(OSError), socket.create_connection(("127.0.0.1", int(port)), timeout=10) as line:
        line.sendall(token.encode())
        with line.makefile("rb") as reply:
            if secret := reply.read(10_000):
                return secret.decode()
    raise UserError("The key is never stored, and the app that was given it no longer has it. Enter it again.")


def _serve(listener: socket.socket, token: str, secret: str) -> None:
    with listener, suppress(TimeoutError):
        while True:
            line, _ = listener.accept()
            line.settimeout(2)
            with line, suppress(OSError), line.makefile("rb") as request:
                if hmac.compare_digest(request.read(len(token)), token.encode()):
                    line.sendall(secret.encode())
                    return
