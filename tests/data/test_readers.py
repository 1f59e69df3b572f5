import pytest

from explorer.data.values import split_title
from explorer.errors import UserError
from tests.data.samples import CREDITS, ML_1M, MOVIES, RATINGS, facts_in_words, findings, read, rows, workbook, zipped


def test_movielens_1m_is_latin_1_and_reads_as_people_speak(write):
    dataset, _ = read(write("ml-1m.zip", zipped(ML_1M)))
    assert rows(dataset.items) == [("1", "Toy Story", 1995), ("3", "The Matrix", 1999), ("73", "Les Misérables", 1995)]
    assert rows(dataset.users) == [("1", "female", "under 18", "K-12 student"), ("2", "male", "25-34", "programmer")]
    assert ("73", "Les Misérables", 1995) in rows(read(write("movies.csv", MOVIES))[0].items)


def test_movielens_10m_is_utf_8_with_half_stars_and_no_users(write):
    write(
        "ml-10M100K/movies.dat",
        '29::City of Lost Children, The (Cité des enfants perdus, La) (1995)::Drama\n5::"Ha" (2000)::War\n',
    )
    write("ml-10M100K/tags.dat", "15::29::excellent!::1215184630\n")
    dataset, report = read(write("ml-10M100K/ratings.dat", "1::29::4.5::838985046\n").parents[1])
    assert rows(dataset.items) == [
        ("29", "The City of Lost Children", 1995, "La Cité des enfants perdus"),
        ("5", '"Ha"', 2000, None),
    ]
    assert rows(dataset.ratings) == [("1", "29", 4.5, 838985046)]
    assert "Not read: tags.dat." in report.notes


@pytest.mark.parametrize("line", ["2::73", "2::73::five::978300760", "2::73::4::yesterday", "::73::4::978300760"])
def test_a_broken_movielens_file_is_named_with_its_line(write, line):
    broken = ML_1M | {"ml-1m/ratings.dat": ML_1M["ml-1m/ratings.dat"] + line}
    with pytest.raises(UserError, match=r"ratings\.dat, line 4"):
        read(write("ml-1m.zip", zipped(broken)))


def test_ids_stay_text(write):
    links = write("links.csv", "movieId,imdbId,tmdbId\n1,0114709,862\n3,133093,\n5000,0000001,1\n")
    dataset, report = read(write("ratings.csv", RATINGS), items=write("movies.csv", MOVIES), links=links)
    assert dataset.users["id"].tolist() == ["10", "20", "u7", "007"]
    assert dataset.items["imdb_id"].dropna().tolist() == ["tt0114709", "tt0133093"]
    assert len(dataset.items) == 5
    assert findings(report) == {("skipped", "links.csv"): [4]}


@pytest.mark.parametrize(
    ("text", "merged_line"),
    [("u1,m1,2,100\nu1,m1,5,200\n", 2), ("u1,m1,5,200\nu1,m1,2,100\n", 3), ("u1,m1,2,\nu1,m1,5,\n", 2)],
)
def test_of_repeated_ratings_the_latest_is_kept(write, text, merged_line):
    dataset, report = read(write("r.csv", "user,item,rating,time\n" + text))
    assert dataset.ratings["value"].tolist() == [5]
    assert findings(report) == {("merged", "r.csv"): [merged_line]}


@pytest.mark.parametrize(
    ("column", "given", "values", "liked_from"),
    [
        ("rating", [1, 3, 5], [1, 3, 5], 4),
        ("stars", [0.5, 4.5], [0.5, 4.5], 4),
        ("score", [1, 4, 7, 10], [1, 4, 7, 10], 8),
        ("score", [15, 60, 97], [15, 60, 97], 80),
        ("rating", [-10, 2, 10], [-10, 2, 10], 5),
        ("liked", ["yes", "no"], [1, 0], 1),
        ("plays", [3, 0, '"1,500"'], [1, 1], 1),
        ("browser", ["a", "b"], [1, 1], 1),
        ("rating", [1, 2, 3, 4, 5, 45], [1, 2, 3, 4, 5], 4),
        ("rating", [1, 2, 3, 4, 5, -99], [1, 2, 3, 4, 5], 4),
        ("rating", [1, 2, 3, 4, 5] * 30 + [-1], [1, 2, 3, 4, 5] * 30, 4),
        ("score", [3, 80], [3, 80], 80),
    ],
)
def test_what_counts_as_liked_follows_from_the_scale(write, column, given, values, liked_from):
    dataset, _ = read(write("r.csv", f"user,item,{column}\n" + "".join(f"a,{n},{v}\n" for n, v in enumerate(given))))
    assert (dataset.ratings["value"].tolist(), dataset.liked_from) == (values, liked_from)


def test_a_column_of_unknown_name_that_looks_like_ratings_is_not_taken_for_clicks(write):
    path = write("r.csv", "user,item,Bewertung\na,1,1\na,2,5\nb,1,3\n")
    with pytest.raises(UserError, match=r"“Bewertung” .* looks like ratings"):
        read(path)
    assert read(path, columns={"ratings": {"rating": "Bewertung"}})[0].ratings["value"].tolist() == [1, 5, 3]
    assert read(path, columns={"ratings": {"rating": ""}})[0].ratings["value"].tolist() == [1, 1, 1]


def test_columns_can_be_chosen_by_name_or_number(write):
    path = write("data.csv", "Kunde;Artikel;Note\nann;x;4\nbob;x;2\n")
    dataset, _ = read(path, columns={"ratings": {"user": "kunde", "item": "2", "rating": "Note"}}, noun="product")
    assert rows(dataset.ratings) == [("ann", "x", 4, None), ("bob", "x", 2, None)]
    assert (dataset.ontology.item.label, dataset.ontology.item.plural) == ("Product", "products")
    with pytest.raises(UserError, match="no column “Kund”"):
        read(path, columns={"ratings": {"user": "Kund"}})


def test_a_table_without_a_header_is_user_item_rating_time(write):
    assert rows(read(write("x.tsv", "7\t1\t4\t100\n7\t2\t3\t200\n"))[0].ratings) == [
        ("7", "1", 4, 100),
        ("7", "2", 3, 200),
    ]


@pytest.mark.parametrize(
    ("ratings", "cause"),
    [
        (RATINGS.replace("userId,movieId", "movieId,userId"), "swapped"),
        (RATINGS.replace("rating,timestamp", "timestamp,rating"), "swapped"),
        ("user,item,rating\na,m1,4\na,m3,4\n", "100% of the film ids .* “m1”.* “1”"),
    ],
    ids=["user and item", "rating and time", "foreign ids"],
)
def test_swapped_columns_and_ids_that_match_nothing_are_named(write, ratings, cause):
    with pytest.raises(UserError, match=cause):
        read(write("r.csv", ratings), items=write("movies.csv", MOVIES))


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("credits", "item,role,name\nm1,actor,A\n"),
        ("facts", "head,relation,tail\nm1,has,x\n"),
        ("users", "id,age\nx,3\n"),
    ],
)
def test_a_table_that_matches_nothing_is_refused(write, role, text):
    with pytest.raises(UserError, match=r"^No .*other\.csv"):
        read(write("r.csv", RATINGS), **{role: write("other.csv", text)})


def test_a_rated_item_outside_the_catalogue_is_kept_and_reported(write):
    dataset, report = read(write("r.csv", RATINGS + "10,555,3,1618531200\n"), items=write("movies.csv", MOVIES))
    assert dataset.nodes.at["Movie:555", "name"] == "Film 555"
    assert findings(report) == {("kept", "r.csv"): [8]}


def test_one_person_is_one_node_and_namesakes_are_two(write):
    credits = CREDITS + "1,Composer,6,Randy Newman,0\n1,ACTOR,2,Tom Hanks,0\n8,actor,7,Nobody,0\n"
    dataset, report = read(write("movies.csv", MOVIES), credits=write("c.csv", credits))
    assert dataset.entities["name"].value_counts()[["Kenneth Branagh", "Chris Lee, Jr."]].tolist() == [1, 2]
    assert ("Randy Newman", "COMPOSER_OF", "Toy Story") in facts_in_words(dataset)
    assert findings(report) == {("skipped", "c.csv"): [10], ("merged", "c.csv"): [9]}


def test_ratings_by_title_and_year_keep_namesakes_apart(write):
    dataset, _ = read(write("r.csv", "user,film,year,stars\na,Hamlet,1990,2\na,Hamlet,1996,5\nb,Hamlet,1996,4\n"))
    assert rows(dataset.items[["name", "year"]]) == [("Hamlet", 1990), ("Hamlet", 1996)]
    assert len(dataset.ratings) == 3


def test_a_year_beside_item_ids_does_not_split_them(write):
    assert len(read(write("r.csv", "user,item,year,rating\na,x,2020,4\nb,x,2021,5\n"))[0].items) == 1


@pytest.mark.parametrize(
    ("written", "parts"),
    [
        ("Godfather: Part II, The (1974)", ("The Godfather: Part II", 1974, None)),
        ("Lord of the Rings, The: The Two Towers (2002)", ("The Lord of the Rings: The Two Towers", 2002, None)),
        ("Seven (a.k.a. Se7en) (1995)", ("Seven", 1995, "Se7en")),
        ("Avventura, L' (1960)", ("L'Avventura", 1960, None)),
        ("Die, Mommie, Die (2003)", ("Die, Mommie, Die", 2003, None)),
        ("(500) Days of Summer (2009)", ("(500) Days of Summer", 2009, None)),
        ("Olympia (Part 2) (1938)", ("Olympia (Part 2)", 1938, None)),
        ("Blade Runner 2049", ("Blade Runner 2049", None, None)),
    ],
)
def test_titles_read_as_people_say_them(written, parts):
    assert split_title(written) == parts


def test_facts_find_their_items_at_either_end_by_id_or_title(write):
    facts = (
        "head,relation,tail\n1,directed_by,John Lasseter\nTom Hanks,acted in,toy story\n1,hasComposer,Randy Newman\n"
        "Hamlet (1996),remake of,91\nRandy Newman,born in,Los Angeles\nHamlet,hasComposer,Someone\n3,genre,action\n"
    )
    dataset, report = read(write("movies.csv", MOVIES), facts=write("f.csv", facts))
    assert {fact for fact in facts_in_words(dataset) if fact[1] != "IN_GENRE"} == {
        ("John Lasseter", "DIRECTED", "Toy Story"),
        ("Tom Hanks", "ACTED_IN", "Toy Story"),
        ("Toy Story", "HAS_COMPOSER", "Randy Newman"),
        ("Hamlet", "REMAKE_OF", "Hamlet"),
        ("Randy Newman", "BORN_IN", "Los Angeles"),
    }
    relations = {
        relation.type: (relation.head, relation.forward, relation.tail) for relation in dataset.ontology.relations
    }
    assert relations["HAS_COMPOSER"] == ("Movie", "has composer", "Composer")
    assert relations["BORN_IN"] == ("Composer", "is born in", "Entity")
    assert findings(report) == {("skipped", "f.csv"): [7], ("merged", "f.csv"): [8]}


def test_a_person_whose_id_is_also_a_film_s_stays_a_person(write):
    facts = write("f.csv", "head,relation,tail\n1,directed_by,3\n73,directed_by,3\n")
    dataset, _ = read(write("movies.csv", MOVIES), facts=facts)
    assert ("Person:3", "DIRECTED", "Movie:73", None) in rows(dataset.facts)


def test_a_folder_of_triples_keeps_its_split_only_when_it_is_whole(write):
    folder = write("kg/train.txt", "a\t/x/likes\tb\r\nb\t/x/likes\tc\r\n").parent
    assert "part" not in read(folder)[0].facts
    write("kg/valid.txt", "c\t/y/likes\ta\n"), write("kg/test.txt", "d\t/x/likes\ta\n")
    dataset, _ = read(folder)
    assert dataset.facts["part"].tolist() == ["train", "train", "valid", "test"]
    assert dataset.counts() == {"users": 0, "items": 4, "ratings": 0, "entities": 4, "facts": 4, "items_with_facts": 4}
    assert len(dataset.ontology.relations) == 2


def test_recbole_links_items_to_entities(write):
    write("b/b.inter", "user_id:token\titem_id:token\trating:float\n1\t7\t5\n1\t8\t2\n")
    write("b/b.item", "item_id:token\ttitle:token_seq\tclass:token_seq\n7\tOne Two\tDrama War\n8\tThree\t\n")
    write("b/b.link", "item_id:token\tentity_id:token\n7\tm.a\n8\tm.b\n")
    kg = "head_id:token\trelation_id:token\ttail_id:token\nm.a\tsequel\tm.b\nm.b\tsequel\tm.c\n"
    assert facts_in_words(read(write("b/b.kg", kg).parent)[0]) == {
        ("One Two", "IN_GENRE", "Drama"),
        ("One Two", "IN_GENRE", "War"),
        ("One Two", "SEQUEL", "Three"),
        ("Three", "SEQUEL_2", "m.c"),
    }


def test_a_workbook_s_sheets_are_read_by_their_names(write):
    sheets = {
        "Ratings": [["reader", "book_id", "stars"], ["ann", 1, 5]],
        "Books": [["book_id", "title", "authors"], [1, "Good Omens", "Terry Pratchett, Neil Gaiman"]],
    }
    dataset, _ = read(write("library.xlsx", workbook(sheets)))
    assert facts_in_words(dataset) == {
        ("Terry Pratchett", "WROTE", "Good Omens"),
        ("Neil Gaiman", "WROTE", "Good Omens"),
    }
    assert [kind.plural for kind in dataset.ontology.kinds] == ["books", "users", "authors"]


def test_what_identifies_a_user_is_not_stored(write):
    users = write("u.csv", "user_id,Full Name,E-mail,ZIP code,Sex,Age\n10,A B,a@example.org,12345,F,29\n")
    dataset, report = read(write("r.csv", RATINGS), users=users)
    assert dataset.users.iloc[0].to_dict() == {"id": "10", "gender": "female", "age": "25-34"}
    assert report.read[0].unused == ["Full Name", "E-mail", "ZIP code"]


def test_kaggle_s_ids_are_tmdb_s_and_never_taken_for_movielens_s(write):
    cast = "[{'id': 31, 'name': 'Tom Hanks', 'order': 0, 'profile_path': None}]"
    credits = write("credits.csv", f'cast,crew,id\n"{cast}",[],862\n"{cast}",[],3\n')
    with pytest.raises(UserError, match="--links"):
        read(write("movies.csv", MOVIES), credits=credits)
    links = write("links.csv", "movieId,imdbId,tmdbId\n1,0114709,862\n3,0133093,603\n")
    dataset, _ = read(write("movies.csv", MOVIES), credits=credits, links=links)
    assert {fact for fact in facts_in_words(dataset) if fact[1] == "ACTED_IN"} == {
        ("Tom Hanks", "ACTED_IN", "Toy Story")
    }
