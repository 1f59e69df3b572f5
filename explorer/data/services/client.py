"""Polite requests: one at a time, paced, retried, and cached so that an interrupted run resumes where it was."""

import json
import logging
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any

import httpx
import tenacity

from explorer.data import layers, workspace
from explorer.data.report import Progress
from explorer.errors import UserError

CONTACT_VARIABLE = "REELGRAPH_CONTACT"
# Wikidata gives a query 60 seconds.
TIMEOUT = httpx.Timeout(70, connect=5)
ATTEMPTS = 4
FIRST_WAIT = 1.0
WAIT_WHEN_THROTTLED = 60.0
LONGEST_WAIT = 600.0
# TMDb allows its replies to be cached for six months.
CACHE_SECONDS = 150 * 86_400

# httpx logs each address, and TMDb's short keys travel in the address.
logging.getLogger("httpx").addFilter(lambda record: "api_key=" not in record.getMessage())


@dataclass(frozen=True)
class Film:
    """What is known of an item before it is looked up."""

    id: str
    titles: tuple[str, ...]
    year: int | None
    imdb_id: str | None
    tmdb_id: str | None


@dataclass(frozen=True)
class Credit:
    field: str
    """directors, writers, actors, studios or countries."""
    id: str
    name: str
    tmdb_id: str | None = None


@dataclass
class Findings:
    """Everything is by item id."""

    credits: dict[str, list[Credit]] = field(default_factory=dict)
    unmatched: dict[str, str] = field(default_factory=dict)
    """Why."""
    posters: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Unavailable(UserError):
    """A failure that may pass."""

    def __init__(self, service: str, cause: str, wait: float | None = None, *, overworked: bool = False) -> None:
        super().__init__(f"{service} {cause}. What was fetched is kept, so trying again later goes on from there.")
        self.wait, self.overworked = wait, overworked


class Client:
    def __init__(self, service: str, interval: float, progress: Progress) -> None:
        contact = os.environ.get(CONTACT_VARIABLE, "").encode("ascii", "ignore").decode().strip()
        about = "; ".join(filter(None, ["film credits for a local recommender explorer", contact]))
        agent = f"Reelgraph/{version('reelgraph')} ({about}) httpx/{httpx.__version__}"
        self.http = httpx.Client(headers={"User-Agent": agent}, timeout=TIMEOUT)
        self.service, self.interval, self._progress = service, interval, progress
        self._fraction: float | None = None
        self._sent_at = float("-inf")

    def report(self, message: str, fraction: float | None) -> None:
        self._fraction = fraction
        self._progress(message, fraction)

    def cached(self, question: str, answer: Callable[[], Any]) -> Any:
        """The stored answer to a question, which holds no key, or else a fresh one."""
        path = workspace.home() / "cache" / self.service.lower() / f"{layers.digest(question)}.json"
        with suppress(FileNotFoundError, UserError):
            if time.time() - path.stat().st_mtime < CACHE_SECONDS:
                return workspace.read_json(path)["answer"]
        content = answer()
        workspace.write_json(path, {"answer": content}, durable=False)
        return content

    def request(
        self, address: str, read: Callable[[bytes], Any] = json.loads, *, divisible: bool = False, **options: Any
    ) -> Any:
        """What `read` makes of the reply, or None for a 404. A `divisible` request that is too much is not retried."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(
                lambda error: isinstance(error, Unavailable) and not (divisible and error.overworked)
            ),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=_wait,
            sleep=self._sleep,
            reraise=True,
        )
        return retrying(self._send, address, read, options)

    def _send(self, address: str, read: Callable[[bytes], Any], options: Mapping[str, Any]) -> Any:
        time.sleep(max(0, self._sent_at + self.interval - time.monotonic()))
        self._sent_at = time.monotonic()
        # The library's errors can quote the address, and with it a key, so they are neither shown nor chained.
        try:
            reply = self.http.request("POST" if "data" in options else "GET", address, **options)
        except httpx.ReadTimeout:
            raise Unavailable(self.service, "did not answer in time", overworked=True) from None
        except httpx.HTTPError as error:
            raise Unavailable(self.service, f"could not be reached ({type(error).__name__})") from None
        status = reply.status_code
        if status == 404:
            return None
        if status == 429 or status >= 500:
            wait = _retry_after(reply, WAIT_WHEN_THROTTLED if status == 429 else None)
            if wait and wait > LONGEST_WAIT:
                raise UserError(f"{self.service} asks for a pause of {wait / 60:.0f} minutes. Try again after that.")
            raise Unavailable(
                self.service, f"is busy (HTTP {status})", wait, overworked=status in (500, 504) and not wait
            )
        if status != 200:
            refused = "key" if status == 401 else "request"
            raise UserError(f"{self.service} refused the {refused} (HTTP {status}).")
        try:
            return read(reply.content)
        except (ValueError, KeyError, TypeError, AttributeError):
            # A query that runs out of time while it is being sent ends in the middle, under the status 200.
            raise Unavailable(self.service, "sent an unreadable reply", overworked=True) from None

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self._progress(f"Waiting {left:.0f} s for {self.service}", self._fraction)
            time.sleep(min(left, 0.5))


def _wait(state: tenacity.RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "wait", None)
    return asked or FIRST_WAIT * 2 ** (state.attempt_number - 1)


def _retry_after(reply: httpx.Response, otherwise: float | None) -> float | None:
    """The header holds either seconds or a date."""
    asked = reply.headers.get("Retry-After", "")
    try:
        return max(0.0, int(asked) if asked.isdigit() else parsedate_to_datetime(asked).timestamp() - time.time())
    except ValueError:
        return otherwise
