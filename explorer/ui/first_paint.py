"""Serves Streamlit's page with the app's style sheet already in it.

The one that a page script sends takes effect after the first elements are drawn, which then jump from under the mouse.
"""

from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route

from explorer.ui.components import asset, library_file


def routes(pages: list[str]) -> list[Route]:
    index = library_file("streamlit", "static/index.html").read_text(encoding="utf-8")
    # After Streamlit's own rules, which it adds to the head.
    styled = index.replace("</body>", f"<style>{asset('app.css')}</style></body>")

    async def serve(request: Request) -> HTMLResponse:
        return HTMLResponse(styled, headers={"Cache-Control": "no-cache"})

    return [Route(f"/{page}", serve) for page in ("", *pages)]
