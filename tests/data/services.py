"""A loopback server that answers as GroupLens, Wikidata and TMDb do. It really runs the SPARQL, with rdflib."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from rdflib import Graph

KEY = "0123456789abcdef0123456789abcdef"
TOKEN = "made.up.token"
POSTER = b"\xff\xd8\xff\xe0 a poster"

# The ids of films and people are made up. The properties and classes are Wikidata's.
WIKIDATA = """
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix wikibase: <http://wikiba.se/ontology#> .
wd:Q1 wdt:P31 wd:Q202866; rdfs:label "Toy Story"@en; wdt:P345 "tt0114709"; wdt:P57 wd:Q11; wdt:P58 wd:Q11;
  wdt:P577 "1995-11-22T00:00:00Z"^^xsd:dateTime; wdt:P725 wd:Q12; wdt:P272 wd:Q21; wdt:P495 wd:Q30 .
wd:Q2 wdt:P31 wd:Q11424; rdfs:label "Matrix"@de; skos:altLabel "The Matrix"@en; wdt:P57 wd:Q13, wd:Q14, wd:Q15;
  wdt:P577 "1999-03-31T00:00:00Z"^^xsd:dateTime, "2003-01-01T00:00:00Z"^^xsd:dateTime; wdt:P161 wd:Q16, wd:Q12;
  wdt:P58 <http://www.wikidata.org/.well-known/genid/8d3f> .
wd:Q3 wdt:P31 wd:Q11424; rdfs:label "Hamlet"@en; wdt:P577 "1990-01-01T00:00:00Z"^^xsd:dateTime; wdt:P57 wd:Q16 .
wd:Q4 wdt:P31 wd:Q506240; rdfs:label "Hamlet"@en; wdt:P577 "1990-11-02T00:00:00Z"^^xsd:dateTime .
wd:Q5 wdt:P31 wd:Q11424; rdfs:label "Hamlet"@mul; wdt:P577 "1997-01-01T00:00:00Z"^^xsd:dateTime; wdt:P58 wd:Q17 .
wd:Q6 wdt:P31 wd:Q571; rdfs:label "Les Misérables"@en; wdt:P577 "1995-01-01T00:00:00Z"^^xsd:dateTime .
wd:Q11 rdfs:label "John Lasseter"@en, "Джон Лассетер"@ru . wd:Q12 rdfs:label "Tom Hanks"@en; wikibase:sitelinks 9 .
wd:Q13 rdfs:label "Lana Wachowski"@mul . wd:Q14 rdfs:label "Lilly Wachowski"@fr, "Lilly Wachowski"@de, "Лилли"@ru .
wd:Q16 rdfs:label "Keanu Reeves"@en; wikibase:sitelinks 99 . wd:Q17 rdfs:label "Tom Hanks"@en .
wd:Q21 rdfs:label "Pixar"@en . wd:Q30 rdfs:label "United States"@en .
"""


def _film(id_, title, date, cast=(), crew=(), **more):
    credits = {
        "cast": [{"id": person, "name": name, "order": order} for order, person, name in cast],
        "crew": [{"id": person, "name": name, "department": unit, "job": job} for person, name, unit, job in crew],
    }
    return {"id": id_, "title": title, "original_title": title, "release_date": date, "credits": credits, **more}


TMDB = [
    _film(
        862,
        "Toy Story",
        "1995-10-30",
        [(1, 12898, "Tim Allen"), (0, 31, "Tom Hanks")],
        [(7879, "John Lasseter", "Directing", "Director"), (7, "Andrew Stanton", "Writing", "Screenplay")],
        imdb_id="tt0114709",
        poster_path="/toy.jpg",
        production_companies=[{"id": 3, "name": "Pixar"}],
    ),
    _film(
        603,
        "The Matrix",
        "1999-03-30",
        crew=[(9, "Bill Pope", "Camera", "Director of Photography")],
        poster_path="/gone.jpg",
    ),
    _film(604, "The Matrix Revisited", ""),
    _film(10264, "Hamlet", "1990-12-19", poster_path=None),
    _film(10265, "Hamlet", "1990-11-02", poster_path=None),
]


class FakeServices:
    def __init__(self):
        self.graph = Graph().parse(data=WIKIDATA, format="turtle")
        self.downloads = {}
        self.requests = []
        self.fault = lambda request: None
        """May return a reply of status, headers and body, or "drop", in place of the right one."""
        self.env = {}

    def answer(self, request):
        self.requests.append(request)
        if fault := self.fault(request):
            return fault
        service, _, rest = request["path"][1:].partition("/")
        if service == "sparql":
            return 200, {}, self.graph.query(request["query"]).serialize(format="json")
        if service == "3":
            status, reply = self._tmdb(request, *rest.split("/"))
            return status, {}, json.dumps(reply).encode()
        content = {"w342/toy.jpg": POSTER, **self.downloads}.get(rest)
        return (200, {}, content) if content else (404, {}, b"Not found")

    def _tmdb(self, request, method, what):
        if request.get("api_key") != KEY and request["headers"].get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"success": False, "status_code": 7, "status_message": "Invalid API key"}
        listed = [{key: value for key, value in film.items() if key != "credits"} for film in TMDB]
        if method == "find" and request["external_source"] == "imdb_id":
            return 200, {"movie_results": [film for film in listed if film.get("imdb_id") == what], "tv_results": []}
        if method == "search":
            return 200, {"page": 1, "results": [film for film in listed if request["query"] in film["title"]]}
        found = [film for film in (TMDB if request.get("append_to_response") else listed) if str(film["id"]) == what]
        return (200, found[0]) if found else (404, {"success": False, "status_code": 34})


@contextmanager
def serving(fake):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            reply = fake.answer(
                {"path": address.path, "headers": self.headers, **dict(parse_qsl(address.query or form))}
            )
            if reply != "drop":
                status, headers, body = reply
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        paths = {"MOVIELENS": "movielens", "WIKIDATA": "sparql", "TMDB": "3", "TMDB_IMAGES": "images"}
        fake.env = {f"REELGRAPH_{name}_URL": f"{address}/{path}" for name, path in paths.items()} | {
            "no_proxy": "127.0.0.1"
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield fake
        finally:
            server.shutdown()
