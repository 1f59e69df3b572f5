"""The files of MovieLens 100K, 1M and 10M, which have no headers. The CSV editions are ordinary tables."""

from explorer.data.tables import Table, read_fixed

TERMS = (
    "MovieLens data by GroupLens, University of Minnesota: for research, with credit, and not for commercial use "
    "without their permission. The 100K, 1M and 10M editions may not be passed on. The README in each download has "
    "the full terms. Cite Harper and Konstan, “The MovieLens Datasets: History and Context”, ACM TiiS, 2015."
)

_RATINGS = ["userId", "movieId", "rating", "timestamp"]
_GENRE_FLAGS = (
    *("unknown", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama"),
    *("Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War", "Western"),
)
_OCCUPATIONS = (
    *("other", "academic/educator", "artist", "clerical/admin", "college/grad student", "customer service"),
    *("doctor/health care", "executive/managerial", "farmer", "homemaker", "K-12 student", "lawyer", "programmer"),
    *("retired", "sales/marketing", "scientist", "self-employed", "technician/engineer", "tradesman/craftsman"),
    *("unemployed", "writer"),
)

# Each file's role, separator and columns.
FILES = {
    "ratings.dat": ("ratings", "::", _RATINGS),
    "movies.dat": ("items", "::", ["movieId", "title", "genres"]),
    "users.dat": ("users", "::", ["userId", "gender", "age", "occupation", "zip"]),
    "u.data": ("ratings", "\t", _RATINGS),
    "u.item": ("items", "|", ["movieId", "title", "cinema date", "video date", "address", *_GENRE_FLAGS]),
    "u.user": ("users", "|", ["userId", "age", "gender", "occupation", "zip"]),
}


def read_file(name: str, plain_name: str, content: bytes) -> Table:
    _, separator, header = FILES[plain_name]
    table = read_fixed(name, content, separator, header)
    rows = table.rows
    if plain_name == "u.item":
        flags = (rows[list(_GENRE_FLAGS)] == "1").to_numpy()
        genres = ["|".join(genre for genre, is_set in zip(_GENRE_FLAGS, row, strict=True) if is_set) for row in flags]
        rows = rows.drop(columns=list(_GENRE_FLAGS)).assign(genres=genres)
    elif plain_name == "users.dat":
        rows = rows.replace({"occupation": {str(code): name for code, name in enumerate(_OCCUPATIONS)}})
    return table.with_rows(rows)
