"""The Graph, Paths and Cypher pages, each walked through on both databases."""

import json
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.canvas import (
    ask,
    changing,
    click_node,
    drawn,
    key_of,
    labels,
    overlapping_labels,
    pick,
    point_of,
    positions,
)
from tests.browser.driving import open_page, settle
from tests.graph.samples import MARKUP, save
from tests.support import running_app, wait_for

TOP_GUN = "Movie:1101"


@pytest.fixture(scope="module")
def pages_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("graph-pages")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REELGRAPH_HOME", str(home))
        save("awkward")
    return home


@pytest.fixture(scope="module", params=["embedded", "neo4j"])
def site(request, browser, pages_home):
    with running_app(
        pages_home, request.getfixturevalue("neo4j_server").env if request.param == "neo4j" else {}
    ) as url:
        yield url


@pytest.fixture
def visit(tab, site):
    def visit(page, dataset="starter", **choices):
        tab.goto(f"{site}/{page}?{urlencode({'dataset': dataset, **choices})}")
        settle(tab)

    return visit


def button(tab, name):
    return tab.get_by_role("button", name=name).first


def kinds(tab, kind):
    return [key for key in labels(tab) if key.startswith(f"{kind}:")]


def in_address(tab, name):
    return parse_qs(urlsplit(tab.url).query).get(name, [None])[0]


def test_wandering(tab, visit):
    visit("Graph")
    expect(drawn(tab)).to_have_attribute("data-selected", TOP_GUN)
    expect(tab.locator(".histogram span")).to_have_count(10)
    first, cruise = positions(tab), key_of(tab, "Tom Cruise")

    click_node(tab, cruise)
    expect(tab.locator(".node-panel h4")).to_have_text("Tom Cruise")
    assert in_address(tab, "node") == cruise
    changing(tab, lambda: tab.mouse.dblclick(*point_of(tab, cruise)))
    assert "Rain Man (1988)" in labels(tab).values()
    assert first.items() <= positions(tab).items() and not overlapping_labels(tab)

    x, y = point_of(tab, cruise)
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x + 40, y + 25, steps=6)
    tab.mouse.up()
    settle(tab)
    dragged = positions(tab)
    assert dragged[cruise] != first[cruise]
    open_page(tab, "Cypher")
    open_page(tab, "Graph")
    drawn(tab, len(dragged))
    assert all(abs(positions(tab)[cruise][axis] - dragged[cruise][axis]) <= 1 for axis in "xy")

    changing(tab, button(tab, "Collapse").click)
    assert labels(tab).keys() == first.keys()
    button(tab, "Pin").click()
    expect(button(tab, "Unpin")).to_be_visible()
    click_node(tab, TOP_GUN)
    raters = button(tab, "Rated by")
    expect(raters).to_contain_text("74 remain")
    changing(tab, raters.click)
    expect(raters).to_contain_text("54 remain")
    assert len(kinds(tab, "User")) == 20

    changing(tab, drawn(tab).get_by_role("button", name="Users 20").click)
    assert not kinds(tab, "User")
    changing(tab, button(tab, "Hide").click)
    assert TOP_GUN not in labels(tab)
    changing(tab, button(tab, "Clear").click)
    assert list(labels(tab)) == [cruise]
    changing(tab, button(tab, "Undo").click)
    assert len(labels(tab)) == len(first) - 1
    changing(tab, button(tab, "Surprise me").click)
    assert len(kinds(tab, "Movie")) == 5

    tab.get_by_role("combobox", name="Search").press_sequentially("matrx, the")
    changing(tab, tab.get_by_role("option", name="The Matrix (1999)").click)
    assert {"Keanu Reeves", "Tom Cruise"} <= set(labels(tab).values())
    button(tab, "Paths from here").click()
    expect(tab.get_by_role("heading", name="From The Matrix")).to_be_visible()


def test_keys_hide_and_undo_and_tidy_lays_out_anew(tab, visit):
    visit("Graph")
    first, cruise = positions(tab), key_of(tab, "Tom Cruise")
    click_node(tab, cruise)
    changing(tab, lambda: tab.keyboard.press("Delete"))
    assert labels(tab).keys() == first.keys() - {cruise}
    changing(tab, lambda: tab.keyboard.press("Control+z"))
    assert positions(tab) == first
    changing(tab, lambda: tab.mouse.dblclick(*point_of(tab, cruise)))
    grown = positions(tab)
    button(tab, "Tidy").click()
    wait_for(lambda: positions(tab) != grown)
    assert positions(tab).keys() == grown.keys() and not overlapping_labels(tab)


def test_filters_sizes_saving_and_export(tab, visit, tmp_path):
    visit("Graph", node="Genre:Action")
    drawn(tab, 21)
    tab.get_by_test_id("stMultiSelect").get_by_role("combobox").fill("Sci-Fi")
    changing(tab, tab.get_by_role("option", name="Sci-Fi").click)
    tab.keyboard.press("Escape")
    assert "The Matrix (1999)" in labels(tab).values() and "Braveheart (1995)" not in labels(tab).values()
    changing(tab, lambda: [tab.get_by_role("slider").first.press("PageUp") for _ in range(6)])
    assert "The Matrix (1999)" in labels(tab).values() and not any("(1977)" in label for label in labels(tab).values())
    changing(tab, lambda: tab.get_by_role("slider").last.press("End"))
    assert not kinds(tab, "Movie")

    visit("Graph", node="Genre:Action")
    sizes = "new Set(canvas.nodes.get().map((node) => node.size)).size"
    assert ask(tab, sizes) > 1
    tab.get_by_test_id("stSelectbox").filter(has_text="Size by").get_by_role("combobox").click()
    tab.get_by_role("option", name="Equal").click()
    tab.wait_for_function(
        f"() => {{ const {{canvas}} = document.querySelector('.graph-canvas'); return {sizes} === 1 }}"
    )

    with tab.expect_download() as png:
        drawn(tab).get_by_role("button", name="PNG").click()
    assert png.value.path().read_bytes().startswith(b"\x89PNG")
    saved, name = positions(tab), f"Action {urlsplit(tab.url).port}"
    button(tab, "Save or export").click()
    tab.get_by_label("Name of the scene").fill(name)
    tab.keyboard.press("Enter")
    expect(button(tab, name)).to_be_visible()
    visit("Graph")
    button(tab, "Save or export").click()
    changing(tab, button(tab, name).click)
    assert positions(tab) == saved


def test_a_dense_view_is_still_and_clear(tab, visit):
    visit(
        "Cypher",
        cypher="MATCH (g:Genre {name: 'Drama'})<-[r:IN_GENRE]-(m)<-[a:ACTED_IN]-(p) "
        "WHERE COUNT { (p)-[:ACTED_IN]->() } > 3 RETURN *",
    )
    button(tab, "Open in Graph").click()
    expect(tab).to_have_title("Graph · Reelgraph")
    expect(tab.locator(".node-panel h4")).to_be_visible()
    before = positions(tab)
    assert len(before) > 300 and not overlapping_labels(tab)
    assert positions(tab) == before and ask(tab, "network.physics.options.enabled") is False


def test_paths(tab, visit):
    visit("Paths")
    assert {"Cuba Gooding Jr.", "Keanu Reeves"} <= set(labels(tab).values())
    changing(tab, lambda: pick(tab, "From", "top gun"))
    changing(tab, lambda: pick(tab, "To", "jerry maguire"))
    expect(tab.get_by_text("Tom Cruise acted in Top Gun and Jerry Maguire.")).to_be_visible()
    changing(tab, lambda: pick(tab, "Without", "tom cruise"))
    one = labels(tab)
    assert len(one) > 3 and "Tom Cruise" not in one.values()
    changing(tab, tab.get_by_text("All the shortest paths").click)
    assert one.keys() < labels(tab).keys() and not overlapping_labels(tab)
    tab.reload()
    assert one.keys() < labels(tab).keys()
    button(tab, "Open in the console").click()
    expect(tab.get_by_text("rows in")).to_be_visible()
    assert one.keys() < labels(tab).keys()

    visit("Paths", start=TOP_GUN, end=TOP_GUN)
    expect(tab.get_by_text("Both ends are the same node.")).to_be_visible()
    visit("Paths", start=TOP_GUN, end="Movie:2571", steps="2", through=json.dumps(["WROTE"]))
    expect(tab.get_by_text("There is no path of up to 2 steps.")).to_be_visible()


def test_console(tab, visit):
    editor = tab.get_by_role("textbox", name="Cypher")

    def run(cypher):
        editor.fill(cypher)
        editor.press("Control+Enter")

    visit("Cypher")
    changing(tab, button(tab, "Five random films").click)
    assert len(kinds(tab, "Movie")) == 5
    editor.fill("MATCH (m:Mo")
    editor.press("Tab")
    expect(editor).to_have_value("MATCH (m:Movie")
    run("MATCH (m:Movie RETURN m")
    expect(tab.get_by_test_id("stAlert")).to_contain_text("Line 1, column 16")
    expect(tab.locator(".cypher-editor mark")).to_have_text("RETURN")
    run("MATCH (m) DETACH DELETE m")
    expect(tab.get_by_test_id("stAlert")).to_contain_text("read-only")
    run("MATCH (a), (b) RETURN a, b")
    expect(tab.get_by_test_id("stAlert")).to_contain_text("cut at 1,000 rows")
    run("MATCH (a), (b), (c) WHERE a.name + b.name = c.name + a.title RETURN count(*)")
    button(tab, "Cancel").click()
    expect(tab.get_by_test_id("stAlert")).to_contain_text("cancelled")

    tab.get_by_label("Parameters").fill('{"title": "=Top Gun"}')
    cypher = "RETURN $title AS title, 3 AS n"
    run(cypher)
    expect(tab.get_by_text("1 row in")).to_be_visible()
    with tab.expect_download() as csv:
        button(tab, "CSV").click()
    assert csv.value.path().read_text("utf-8-sig").split("\n")[:2] == ['"title","n"', '"\'=Top Gun",3']
    tab.get_by_text("Chart", exact=True).click()
    expect(tab.locator(".barlayer .point")).to_have_count(1)
    expect(tab.locator(".modebar-btn")).to_have_count(0)  # one of them would send the rows to Plotly

    tab.get_by_text("Saved queries").click()
    name = f"Mine {urlsplit(tab.url).port}"
    tab.get_by_label("Name of the query").fill(name)
    tab.keyboard.press("Enter")
    expect(button(tab, name)).to_be_visible()
    tab.get_by_text("History").click()
    button(tab, "ORDER BY rand").click()
    drawn(tab, 5)
    button(tab, name).click()
    expect(editor).to_have_value(cypher)
    editor.fill("RETURN 'not run yet'")
    open_page(tab, "Paths")
    open_page(tab, "Cypher")
    expect(editor).to_have_value("RETURN 'not run yet'")


def test_markup_stays_text_and_parallel_links_lie_apart(tab, visit, tmp_path):
    visit("Graph", "awkward", node="Person:kb")
    drawn(tab, 3)
    parallel = ask(tab, "canvas.edges.get().filter((edge) => edge.to === 'Movie:3')")
    assert {(edge["from"], edge["label"]) for edge in parallel} == {
        ("Person:kb", "acted in"),
        ("Person:kb", "directed"),
    }
    a, b = (ask(tab, "network.body.edges[argument].edgeType.getPoint(0.5)", edge["id"]) for edge in parallel)
    assert abs(complex(a["x"] - b["x"], a["y"] - b["y"])) > 12

    label = f"{MARKUP} (2001)"
    tab.get_by_role("combobox", name="Search").fill(MARKUP)
    expect(tab.get_by_role("option").first).to_contain_text(label)
    changing(tab, lambda: tab.keyboard.press("Enter"))
    expect(tab.locator(".node-panel h4")).to_have_text(label)
    key = key_of(tab, label)
    tab.mouse.move(*point_of(tab, key), steps=3)
    expect(tab.locator(".vis-tooltip")).to_have_text(label)
    assert ask(tab, "canvas.nodes.get(argument).label", key) == label

    button(tab, "Save or export").click()
    with tab.expect_download() as html:
        button(tab, "Download as one HTML file").click()
    html.value.save_as(tmp_path / "graph.html")
    shown = labels(tab)
    visit("Paths", "awkward", start=key, end="Movie:1")
    expect(tab.get_by_text("Tom Cruise acted in Tom")).to_contain_text("<b>href</b>")
    tab.context.set_offline(True)
    tab.goto((tmp_path / "graph.html").as_uri())
    assert labels(tab) == shown
