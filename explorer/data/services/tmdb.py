"""Credits and posters from The Movie Database, with the user's own key."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from explorer.data.matching import comparable, near_year
from explorer.data.readers.credits import tmdb_credits
from explorer.data.report import Progress
from explorer.data.services.client import Client, Credit, Film, Findings
from explorer.errors import UserError

KEY_VARIABLE = "TMDB_API_KEY"
ADDRESS_VARIABLE, ADDRESS = "REELGRAPH_TMDB_URL", "https://api.themoviedb.org/3"
IMAGES_VARIABLE, IMAGES = "REELGRAPH_TMDB_IMAGES_URL", "https://image.tmdb.org/t/p"
ATTRIBUTION = "This product uses TMDB and the TMDB APIs but is not endorsed, certified, or otherwise approved by TMDB."
TERMS = (
    "TMDb's terms (https://www.themoviedb.org/api-terms-of-use) forbid using its content in connection with a "
    "machine-learning application, training included, and commercially, unless you have a written agreement. "
    "Reelgraph's graph models train on credits. The terms also forbid keeping the content for more than six months. "
    f"{ATTRIBUTION}"
)
# Half of the roughly 40 requests a second that TMDb tolerates.
INTERVAL = 0.05
CAST_DEPTH = 15
_EXTRAS = {"production_companies": "studios", "production_countries": "countries"}


def checked_key(key: str | None) -> str:
    if not key or not re.fullmatch(r"[A-Za-z0-9._-]+", key.strip()):
        raise UserError(f"TMDb needs your own API key or read access token. For the command, set {KEY_VARIABLE}.")
    return key.strip()


def look_up(films: Sequence[Film], progress: Progress, key: str, *, extras: bool) -> Findings:
    api, findings = _Api(key, progress), Findings()
    with api.client.http:
        for number, film in enumerate(films):
            api.client.report(f"Fetching credits from TMDb: {number:,} of {len(films):,}", number / len(films))
            # TMDb deletes and merges records, so an id from an old file can lead nowhere.
            found = api.film(film.tmdb_id) if film.tmdb_id else None
            candidates = [] if found else api.candidates(film)
            found = api.film(candidates[0]) if len(candidates) == 1 else found
            if not found:
                doubt = f"doubtful: it could be {' or '.join(candidates)}"
                findings.unmatched[film.id] = doubt if len(candidates) > 1 else "not found"
                continue
            credits = [Credit(*credit) for credit in found["credits"]]
            findings.credits[film.id] = [credit for credit in credits if extras or credit.field not in _EXTRAS.values()]
            if found["poster"]:
                findings.posters[film.id] = found["poster"]
    findings.notes.append(f"Each cast keeps its first {CAST_DEPTH} people.")
    return findings


def fetch_posters(paths: Mapping[str, str], progress: Progress) -> Iterator[tuple[str, bytes]]:
    """The image for each item that has one. The key is not needed here, and is not sent."""
    client = Client("TMDb", INTERVAL, progress)
    with client.http:
        for number, (item, path) in enumerate(paths.items()):
            client.report(f"Fetching posters: {number:,} of {len(paths):,}", number / len(paths))
            image = client.request(f"{os.environ.get(IMAGES_VARIABLE, IMAGES)}/w342{path}", bytes)
            if image and image.startswith((b"\xff\xd8\xff", b"\x89PNG")):
                yield item, image


def parse_film(content: bytes) -> dict[str, Any]:
    """Only what is used, so that only that is cached."""
    film = json.loads(content)
    people = tmdb_credits(film["credits"]["cast"], film["credits"]["crew"])
    if people is None:
        raise ValueError("malformed credits")
    left_out = set([person for person in people if person[0] == "actor"][CAST_DEPTH:])
    credits = [
        (f"{role}s", f"tmdb-{id_}", name, id_) for role, id_, name in people if (role, id_, name) not in left_out
    ]
    credits += [(field, "", entry["name"], "") for key, field in _EXTRAS.items() for entry in film.get(key) or []]
    poster = film.get("poster_path") or ""
    return {"credits": credits, "poster": poster if re.fullmatch(r"/[\w-]+\.(jpg|png)", poster) else None}


class _Api:
    def __init__(self, key: str, progress: Progress) -> None:
        self.client = Client("TMDb", INTERVAL, progress)
        # A read access token is a JSON web token, in three parts, and goes in a header. A short key is a parameter.
        self._headers = {"Authorization": f"Bearer {key}"} if "." in key else {}
        self._parameters = {} if "." in key else {"api_key": key}

    def film(self, tmdb_id: str) -> dict[str, Any] | None:
        found: dict[str, Any] | None = self._get(f"/movie/{tmdb_id}", parse_film, append_to_response="credits")
        return found

    def candidates(self, film: Film) -> list[str]:
        if film.imdb_id and (found := self._get(f"/find/{film.imdb_id}", _listed, external_source="imdb_id")):
            return [entry["id"] for entry in found]
        if not film.year:
            return []
        found = self._get("/search/movie", _listed, query=film.titles[0], year=str(film.year)) or []
        titles = set(map(comparable, film.titles))
        return near_year(film.year, [(entry["id"], entry["year"]) for entry in found if titles & set(entry["titles"])])

    def _get(self, path: str, read: Callable[[bytes], Any], **parameters: str) -> Any:
        address = os.environ.get(ADDRESS_VARIABLE, ADDRESS) + path
        options: dict[str, Any] = {"params": parameters | self._parameters, "headers": self._headers}
        return self.client.cached(f"{path} {parameters}", lambda: self.client.request(address, read, **options))


def _listed(content: bytes) -> list[dict[str, Any]]:
    reply = json.loads(content)
    return [
        {
            "id": str(int(film["id"])),
            "titles": [comparable(film.get(key) or "") for key in ("title", "original_title")],
            "year": int((film.get("release_date") or "0")[:4]),
        }
        for film in reply["movie_results" if "movie_results" in reply else "results"]
    ]
