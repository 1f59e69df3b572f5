"""Small graphs whose every answer is known."""

import pandas as pd

from explorer.data import store, validator
from explorer.data.dataset import Dataset
from explorer.data.ontology import MOVIES

MARKUP = 'Tom & "Jerry\'s" <b>href</b> </script>'

FILMS = [
    ("1", "Top Gun", 1986),
    ("2", "Hamlet", 1948),
    ("3", "Hamlet", 1996),
    ("007", "The Matrix", 1999),
    ("7", "Les Misérables", 1995),
    ("5", "Delete", 2012),
    ("6", "Load CSV", None),
    ("a\\u0027'`\"", MARKUP, 2001),
    ("9", "Alone", 1950),
]
PEOPLE = {"tc": "Tom Cruise", "ts": "Tony Scott", "kb": "Kenneth Branagh", "kr": "Keanu Reeves", "7": "Zoë Ørsted"}
FACTS = [
    ("Person:tc", "ACTED_IN", "Movie:1", 0),
    ("Person:ts", "DIRECTED", "Movie:1", None),
    ("Person:ts", "DIRECTED", "Movie:5", None),
    ("Person:kb", "ACTED_IN", "Movie:3", 0),
    ("Person:kb", "DIRECTED", "Movie:3", None),
    ("Person:kb", "ACTED_IN", "Movie:5", 1),
    ("Person:kr", "ACTED_IN", "Movie:007", 0),
    ("Person:kr", "ACTED_IN", "Movie:3", 1),
    ("Person:7", "WROTE", "Movie:7", None),
    ("Person:7", "WROTE", f"Movie:{FILMS[7][0]}", None),
    ("Person:tc", "ACTED_IN", f"Movie:{FILMS[7][0]}", 0),
    ("Movie:1", "IN_GENRE", "Genre:Action", None),
    ("Movie:007", "IN_GENRE", "Genre:Action", None),
]
RATINGS = [("10", "1", 5, 100), ("10", "007", 3.7, None), ("u7", "007", 4, 300), ("u7", "2", 1, 400)]


def save(name, films=FILMS, people=PEOPLE, facts=FACTS, ratings=RATINGS, replace=False):
    entities = [("Person", id_, person) for id_, person in people.items()] + [("Genre", "Action", "Action")]
    frames = (
        pd.DataFrame(films, columns=["id", "name", "year"]),
        pd.DataFrame({"id": sorted({user for user, *_ in ratings})}),
        pd.DataFrame(entities, columns=["kind", "id", "name"]),
        pd.DataFrame(facts, columns=["head", "relation", "tail", "order"]),
        pd.DataFrame(ratings, columns=["user", "item", "value", "time"]),
    )
    return store.save(name, *validator.validate_frames(Dataset(MOVIES, *frames), "test"), replace=replace)


def awkward_films():
    return next((info for info in store.list_datasets() if info.name == "awkward"), None) or save("awkward")


# In the shape of Neo4j's Movies example: no ids, and people who review as well as act.
FOREIGN_MOVIES = """
CREATE (matrix:Movie {title: 'The Matrix', released: 1999, tagline: 'Welcome'}),
  (gun:Movie {title: 'Top Gun', released: 1986}), (jerry:Movie {title: 'Jerry Maguire', released: 2000}),
  (keanu:Person {name: 'Keanu Reeves', born: 1964}), (tom:Person {name: 'Tom Cruise'}),
  (jess:Person {name: 'Jessica'}), (james:Person {name: 'James'}), (joel:Person {name: 'Joel Silver'}),
  (keanu)-[:ACTED_IN {roles: ['Neo']}]->(matrix), (tom)-[:ACTED_IN]->(gun), (tom)-[:ACTED_IN]->(jerry),
  (joel)-[:PRODUCED]->(matrix), (joel)-[:PRODUCED]->(gun), (james)-[:FOLLOWS]->(jess),
  (jess)-[:REVIEWED {rating: 92, summary: 'Good'}]->(jerry), (james)-[:REVIEWED {rating: 45}]->(matrix)
"""

# In the shape of Neo4j's Recommendations example, with integer ids. Users like the films of one director each.
FOREIGN_RATINGS = """
UNWIND range(0, 3) AS d
CREATE (director:Person:Director {name: 'Director ' + d, tmdbId: toString(d)}), (genre:Genre {name: 'Genre ' + d})
WITH d, director, genre
UNWIND range(0, 11) AS f
CREATE (director)-[:DIRECTED]->(m:Movie {movieId: d * 12 + f, title: 'Film ' + (d * 12 + f), year: 1980 + f})
CREATE (m)-[:IN_GENRE]->(genre)
WITH d, collect(m) AS films
UNWIND range(0, 14) AS u
CREATE (user:User {userId: toString(d * 15 + u + 1), name: 'Someone'})
WITH films, user, u
UNWIND [m IN films WHERE (m.movieId + u) % 4 > 0] AS m
CREATE (user)-[:RATED {rating: 4.0 + m.movieId % 2, timestamp: 1000000000 + m.movieId}]->(m)
"""
