import pytest

from explorer.data.guests import read_profile
from explorer.errors import UserError
from tests.data.samples import MOVIES, RATINGS, read, zipped

LETTERBOXD = """Date,Name,Year,Letterboxd URI,Rating
2021-04-06,the matrix,1999,x,4.5
2021-04-06,Les Miserables,1996,x,2
2021-04-06,Hamlet,1996,x,4
2021-04-06,Hamlet,,x,4
2021-04-06,Toy Story,2019,x,5
"""


def test_letterboxd_is_matched_by_title_and_year_with_the_misses_listed(write):
    dataset, _ = read(write("r.csv", RATINGS), items=write("movies.csv", MOVIES))
    profile = read_profile(dataset, "export.zip", zipped({"watched.csv": "Name\nx\n", "ratings.csv": LETTERBOXD}))
    assert profile.ratings == {"3": 4.5, "73": 2, "90": 4}
    assert [(miss.line, miss.title, miss.reason) for miss in profile.misses] == [
        (5, "Hamlet", "2 films fit"),
        (6, "Toy Story (2019)", "it is not in this dataset"),
    ]


def test_imdb_is_matched_by_id_first_and_its_ten_stars_become_five(write):
    dataset, _ = read(
        write("r.csv", RATINGS),
        items=write("movies.csv", MOVIES),
        links=write("l.csv", "movieId,imdbId\n1,0114709\n3,1\n"),
    )
    export = (
        "Const,Your Rating,Title,Title Type,IMDb Rating,Year\ntt0114709,7,Historia de juguetes,Movie,8.3,1995\n"
        "tt5,9,The Matrix,Movie,1,1999\ntt6,9,Hamlet,TV Series,1,1990\ntt7,10,Les Misérables,Movie,1,1995\n"
    )
    assert read_profile(dataset, "r.csv", export.encode("cp1252")).ratings == {"1": 3.5, "73": 5}


def test_a_dataset_of_clicks_takes_only_what_was_liked(write):
    dataset, _ = read(write("r.csv", "user,movie\na,1\n"), items=write("movies.csv", MOVIES))
    assert read_profile(dataset, "r.csv", LETTERBOXD.encode()).ratings == {"3": 1, "90": 1}
    with pytest.raises(UserError, match="not an export of ratings"):
        read_profile(dataset, "watched.csv", b"Date,Name,Year\n2021-01-01,Hamlet,1990\n")
