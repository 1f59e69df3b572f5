"""Stands in front of every page, file and websocket of a shared app."""

import secrets

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose


class KeyCheck:
    """The link's key is moved into a cookie, so that it stays out of the address bar and of screenshots."""

    def __init__(self, app: ASGIApp, key: str, cookie: str) -> None:
        self.app, self.key, self.cookie = app, key, cookie

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self.app if scope["type"] == "lifespan" else self._answer(HTTPConnection(scope)))(scope, receive, send)

    def _answer(self, connection: HTTPConnection) -> ASGIApp:
        is_http = connection.scope["type"] == "http"
        if is_http and self._fits(connection.query_params.get("key")):
            redirect = RedirectResponse(connection.url.remove_query_params("key"), status_code=303)
            redirect.set_cookie(self.cookie, self.key, httponly=True, samesite="lax")
            return redirect
        if self._fits(connection.cookies.get(self.cookie)):
            return self.app
        if is_http:
            return PlainTextResponse("Open the whole link that you were given, with its key.", status_code=403)
        return WebSocketClose(code=1008)

    def _fits(self, offered: str | None) -> bool:
        return secrets.compare_digest((offered or "").encode(), self.key.encode())
