"""The server, which answers only the person who started it."""

import os
import secrets
import socket
import threading
import traceback
import webbrowser
from collections.abc import Iterable
from typing import Any, TextIO

from flask import Flask, abort, redirect, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from crossfoot.core import MIB, CrossfootError, InputError, printable
from crossfoot.reports import counted

from ._labelling import Labelling
from ._pages import Pages

_LOOPBACK = "127.0.0.1"
_LARGEST_FORM = 8 * MIB
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    # With no-referrer, a browser would send "null" as a form's Origin.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _UnloggedRequest(WSGIRequestHandler):
    def log(self, *_: object) -> None:
        """Every address holds the token."""


class ReviewServer:
    """It listens from its creation, on any free port unless given one."""

    def __init__(self, labelling: Labelling, port: int = 0) -> None:
        self._labelling = labelling
        self._app = app = Flask(__name__, static_folder=None)
        self._turn = threading.Lock()
        # In each address, since a cookie would go to every other port of this machine too.
        self._token = secrets.token_urlsafe(24)
        # For the browser's command line, which other users can read. It works once.
        self._ticket: str | None = None
        app.config.update(MAX_CONTENT_LENGTH=_LARGEST_FORM, MAX_FORM_MEMORY_SIZE=_LARGEST_FORM)
        app.url_defaults(lambda page, values: values.update(token=self._token))
        app.before_request(self._admit)
        app.after_request(_with_headers)
        app.register_error_handler(Exception, _error_page)
        Pages(app, labelling)
        try:
            listener = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise InputError(f"Cannot listen on port {port}: {reason}. Leave out --port.") from None
        with listener:
            self._server = make_server(
                _LOOPBACK,
                port,
                self._one_at_a_time,
                threaded=True,
                request_handler=_UnloggedRequest,
                fd=listener.fileno(),
            )
        self._hosts = [f"{name}:{self._server.port}" for name in (_LOOPBACK, "localhost")]
        self.address = f"http://{self._hosts[0]}/?token={self._token}"

    def serve(self, stream: TextIO) -> None:
        """Say where the page is, open it if `stream` is a terminal, and go on until Ctrl-C."""
        labelling = self._labelling
        then = f"Afterwards, run: {labelling.command}"
        _say(stream, f"Open {self.address}", labelling.note, then, "Ctrl-C ends the review.")
        if stream.isatty():
            self._ticket = secrets.token_urlsafe(24)
            first = f"http://{self._hosts[0]}/?token={self._ticket}"
            threading.Thread(target=webbrowser.open, args=[first], daemon=True).start()
        self._server.serve_forever()  # It returns at Ctrl-C.
        with self._turn:
            if labelling.answers:
                _say(stream, "", f"{counted(len(labelling.answers), 'answer')} saved. {then}")

    def _one_at_a_time(self, environ: dict[str, Any], start: Any) -> Iterable[bytes]:
        with self._turn:
            return self._app(environ, start)

    def _admit(self) -> Response | None:
        host, token = request.headers.get("Host"), request.args.get("token", "").encode()
        if host not in self._hosts or request.origin not in (None, f"http://{host}"):
            abort(403, "This page answers only at its own address.")
        if self._ticket and secrets.compare_digest(token, self._ticket.encode()):
            self._ticket = None
            return redirect(self.address)
        if not secrets.compare_digest(token, self._token.encode()):
            abort(403, "Open the whole address that the review command printed, with its token.")
        return None


def _say(stream: TextIO, *lines: str) -> None:
    stream.write("".join(f"{printable(line)}\n" for line in lines))
    stream.flush()


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _error_page(error: Exception) -> Response:
    """An error goes to the browser alone, since its message may quote the user's text."""
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    is_ours = not isinstance(error, CrossfootError | OSError)
    text = (
        "".join(traceback.format_exception(error)) if is_ours else f"{error}\nMend it, and reload."
    )
    return Response(text.encode(errors="replace"), 500, mimetype="text/plain")
