"""Credits from Wikidata's query service. The queries are plain SPARQL 1.1, so any endpoint with its data will do."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from explorer.data.matching import near_year
from explorer.data.report import Progress
from explorer.data.services.client import Client, Credit, Film, Findings, Unavailable
from explorer.errors import UserError

ADDRESS_VARIABLE = "REELGRAPH_WIKIDATA_URL"
ADDRESS = "https://query.wikidata.org/sparql"
TERMS = "Credits from Wikidata's contributors, under CC0."
INTERVAL = 1.0
BATCH = 100
CAST_DEPTH = 15

_PEOPLE = {"P57": "directors", "P58": "writers", "P161": "actors", "P725": "actors"}
_EXTRAS = {"P272": "studios", "P495": "countries"}
_PREFIXES = """PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX wikibase: <http://wikiba.se/ontology#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
"""
_BY_IMDB_ID = "SELECT ?film ?imdb WHERE { VALUES ?imdb { %s } ?film wdt:P345 ?imdb }"
# Film, and its common subclasses: feature, short, television, documentary, silent, and three kinds of animated.
_BY_TITLE = """SELECT DISTINCT ?film ?title ?date WHERE {
  VALUES ?title { %s }
  ?film rdfs:label|skos:altLabel ?title ; wdt:P31 ?class ; wdt:P577 ?date .
  FILTER(?class IN (wd:Q11424, wd:Q24869, wd:Q24862, wd:Q506240, wd:Q93204, wd:Q226730,
                    wd:Q202866, wd:Q29168811, wd:Q20650540))
}"""
# A name that is the same in every language may be stored only under `mul`.
_CREDITS = """SELECT ?film ?property ?entity ?en ?mul ?sitelinks ?tmdb WHERE {
  VALUES ?film { %s }
  VALUES ?property { PROPERTIES }
  ?film ?property ?entity .
  OPTIONAL { ?entity rdfs:label ?en FILTER(LANG(?en) = "en") }
  OPTIONAL { ?entity rdfs:label ?mul FILTER(LANG(?mul) = "mul") }
  OPTIONAL { ?entity wikibase:sitelinks ?sitelinks }
  OPTIONAL { ?entity wdt:P4985 ?tmdb }
}"""
_ANY_LABEL = "SELECT ?entity ?label WHERE { VALUES ?entity { %s } ?entity rdfs:label ?label }"
_OWN_IRI = r"^http://www\.wikidata\.org/(entity|prop/direct)/"

Row = dict[str, str]


def look_up(films: Sequence[Film], progress: Progress, *, extras: bool) -> Findings:
    client, findings = Client("Wikidata", INTERVAL, progress), Findings()
    with client.http:
        matches = _match(client, films, findings)
        properties = _PEOPLE | (_EXTRAS if extras else {})
        query = _CREDITS.replace("PROPERTIES", " ".join(f"wdt:{name}" for name in properties))
        rows = _select(client, "Fetching credits", query, [f"wd:{film}" for film in matches.values()])
        # An "unknown value" comes as a blank node, or as an address that is no item's.
        rows = [row for row in rows if re.fullmatch(r"Q\d+", row["entity"])]
        names = _names(client, rows)
    if nameless := {row["entity"] for row in rows} - set(names):
        findings.notes.append(f"{len(nameless):,} of those credited have no name in any language, and were left out.")
    by_film = _credits([row for row in rows if row["entity"] in names], names, properties)
    findings.credits = {item: by_film[film] for item, film in matches.items()}
    findings.notes.append(f"Wikidata's casts have no order, so each keeps its {CAST_DEPTH} best connected people.")
    return findings


def parse_reply(content: bytes) -> list[Row]:
    """Each row's bound variables, with Wikidata's addresses cut down to their ids."""
    return [
        {
            name: re.sub(_OWN_IRI, "", cell["value"]) if cell["type"] == "uri" else cell["value"]
            for name, cell in row.items()
        }
        for row in json.loads(content)["results"]["bindings"]
    ]


def _match(client: Client, films: Sequence[Film], findings: Findings) -> dict[str, str]:
    by_imdb_id = defaultdict(set)
    for row in _select(
        client, "Matching IMDb ids", _BY_IMDB_ID, [_text(film.imdb_id) for film in films if film.imdb_id]
    ):
        by_imdb_id[row["imdb"]].add(row["film"])
    titles = [title for film in films if film.year and not by_imdb_id[film.imdb_id or ""] for title in film.titles]
    by_title, first_year = defaultdict(set), dict[str, int]()
    for row in _select(
        client, "Matching titles", _BY_TITLE, [f"{_text(title)}@en {_text(title)}@mul" for title in titles]
    ):
        if year := re.match(r"\d{4}", row["date"]):
            by_title[row["title"]].add(row["film"])
            first_year[row["film"]] = min(int(year[0]), first_year.get(row["film"], 9999))
    matches = {}
    for film in films:
        titled = [(found, first_year[found]) for title in film.titles for found in by_title[title]]
        candidates = sorted(by_imdb_id[film.imdb_id or ""] or near_year(film.year, titled))
        if len(candidates) == 1:
            matches[film.id] = candidates[0]
        elif candidates:
            findings.unmatched[film.id] = f"doubtful: it could be {' or '.join(candidates)}"
        else:
            findings.unmatched[film.id] = "not found" if film.year or film.imdb_id else "it has no year and no IMDb id"
    return matches


def _names(client: Client, rows: list[Row]) -> dict[str, str]:
    names = {row["entity"]: name for row in rows if (name := row.get("en") or row.get("mul"))}
    labels = defaultdict(list)
    for row in _select(
        client, "Fetching names", _ANY_LABEL, [f"wd:{r['entity']}" for r in rows if r["entity"] not in names]
    ):
        labels[row["entity"]].append(row["label"])
    # The spelling that most languages share is the likeliest to be the person's own.
    return names | {entity: Counter(sorted(found)).most_common(1)[0][0] for entity, found in labels.items()}


def _credits(rows: list[Row], names: dict[str, str], fields: dict[str, str]) -> dict[str, list[Credit]]:
    film_counts = Counter(entity for entity, _ in {(row["entity"], row["film"]) for row in rows})
    rows = sorted(rows, key=lambda row: (-film_counts[row["entity"]], -int(row.get("sitelinks", 0)), row["entity"]))
    by_film: dict[str, list[Credit]] = defaultdict(list)
    for row in rows:
        credit = Credit(fields[row["property"]], row["entity"], names[row["entity"]], row.get("tmdb"))
        others = [other.id for other in by_film[row["film"]] if other.field == credit.field]
        if credit.id not in others and len(others) < CAST_DEPTH:
            by_film[row["film"]].append(credit)
    return by_film


def _select(client: Client, doing: str, query: str, terms: list[str]) -> list[Row]:
    terms, rows = sorted(set(terms)), []
    for start in range(0, len(terms), BATCH):
        client.report(f"{doing} on Wikidata: {start:,} of {len(terms):,}", start / len(terms))
        rows += _batch(client, query, terms[start : start + BATCH])
    return rows


def _batch(client: Client, query: str, terms: list[str]) -> list[Row]:
    """A batch that is too much for the service is asked for in halves."""
    text = _PREFIXES + query % " ".join(terms)

    def ask() -> list[Row]:
        address, accept = os.environ.get(ADDRESS_VARIABLE, ADDRESS), {"Accept": "application/sparql-results+json"}
        try:
            rows = client.request(address, parse_reply, divisible=len(terms) > 1, data={"query": text}, headers=accept)
        except Unavailable as error:
            if not error.overworked or len(terms) == 1:
                raise
            return _batch(client, query, terms[: len(terms) // 2]) + _batch(client, query, terms[len(terms) // 2 :])
        if rows is None:
            raise UserError(f"There is no query service at {address}.")
        return list(rows)

    return list(client.cached(text, ask))


def _text(value: str) -> str:
    # SPARQL resolves \u escapes before it parses, so a backslash must never come before a u.
    return json.dumps(re.sub(r"[\\\x00-\x1f]", " ", value), ensure_ascii=False)
