from playwright.sync_api import expect

from tests.browser.canvas import labels
from tests.browser.driving import open_page, settle
from tests.graph.samples import FOREIGN_RATINGS
from tests.support import running_app


def test_from_a_foreign_graph_to_an_explained_list(tab, empty_neo4j, home):
    empty_neo4j.run(FOREIGN_RATINGS)
    before = empty_neo4j.contents()
    with running_app(home) as url:
        tab.goto(f"{url}/Data")
        settle(tab)
        tab.get_by_role("tab", name="Neo4j").click()
        tab.get_by_label("Address", exact=True).fill(empty_neo4j.uri)
        for password, answer in (
            ("not it", "refused the user name or password"),
            (empty_neo4j.password, "60 User, 48 Movie"),
        ):
            tab.get_by_role("textbox", name="Password").fill(password)
            tab.get_by_role("button", name="Test the connection").click()
            expect(tab.get_by_text(answer)).to_be_visible()
        tab.get_by_role("button", name="Take a snapshot").click()
        tab.wait_for_url("**dataset=neo4j**")

        open_page(tab, "Graph")
        expect(tab.get_by_text("Live from Neo4j")).to_be_visible()
        assert any(label.startswith("Director") for label in labels(tab).values())
        open_page(tab, "Recommend")
        expect(tab.get_by_text("directed by Director").first).to_be_visible()

    assert empty_neo4j.contents() == before
    assert not any(empty_neo4j.password.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())
