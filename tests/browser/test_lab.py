"""The Train, Compare and Map pages."""

import re
from itertools import combinations

from playwright.sync_api import expect

from tests.browser import canvas, driving
from tests.browser.driving import choose, lasso, nudge, open_page, press, settle, slider
from tests.support import reelgraph_json, running_app, wait_for, workers_of

SLOW = "model=bpr&bpr=" + '{"epochs":2000}'


def open_train(tab, app, address=""):
    tab.goto(f"{app}/Recommend?dataset=starter")
    expect(tab.locator(".rg-card").first).to_be_visible()
    tab.goto(f"{app}/Train?dataset=starter&{address}")
    expect(tab.locator(".st-key-result")).to_be_visible()
    settle(tab)


def curve_points(tab):
    return tab.evaluate("document.querySelector('.rg-curve polyline[data-name=Now]')?.points.length ?? 0")


def test_the_loop_from_slider_to_graph(tab, app, app_home, browser):
    open_train(tab, app, SLOW)
    nudge(tab, "Dimensions", -1)
    expect(tab).to_have_url(re.compile("dim"))
    press(tab, "Train")
    first = wait_for(lambda: curve_points(tab))
    wait_for(lambda: curve_points(tab) > first)

    second = driving.new_tab(browser)
    second.goto(f"{app}/Train?dataset=starter")
    expect(second.get_by_text(re.compile(r"BPR: epoch \d+ of 2000"))).to_be_visible()
    second.context.close()
    open_page(tab, "Cypher")
    open_page(tab, "Train")
    tab.reload()
    tab.get_by_role("button", name="Stop and keep the best").click()
    expect(tab.get_by_text(re.compile(r"Stopped early\. Kept epoch \d+"))).to_be_visible()
    expect(tab.locator(".st-key-after .rg-row")).to_have_count(10)
    title = tab.locator(".st-key-result h3").inner_text()

    open_page(tab, "Compare")
    expect(tab.get_by_test_id("stDataFrame").first).to_contain_text(title)
    expect(tab.get_by_text("Accuracy against coverage")).to_be_visible()
    choose(tab, "Name, star or delete", title)
    tab.get_by_role("textbox", name="Name", exact=True).fill("**Mine** <b>")
    tab.keyboard.press("Enter")
    expect(tab.get_by_test_id("stDataFrame").first).to_contain_text("**Mine** <b>")
    press(tab, "Star")
    expect(tab.get_by_test_id("stDataFrame").first).to_contain_text("★ **Mine**")

    open_page(tab, "Map")
    assert re.search(rf"vectors=bpr-\w+{title[-4:]}", tab.url)
    expect(tab.get_by_text(re.compile("UMAP of"))).to_be_visible(timeout=300_000)
    lasso(tab)
    expect(tab.get_by_text(re.compile(r"\d+ selected"))).to_be_visible()
    count = int(re.search(r"(\d+) selected", tab.locator("body").inner_text())[1])
    press(tab, "To Graph")
    assert sum(key.startswith("Movie:") for key in canvas.labels(tab)) == min(count, 100) > 1

    open_page(tab, "Compare")
    [stored] = app_home.glob(f"datasets/starter/runs/bpr-*{title[-4:]}")
    press(tab, "Delete")
    tab.get_by_role("button", name="for good").click()
    wait_for(lambda: not stored.exists())
    settle(tab)
    expect(tab.get_by_test_id("stDataFrame").first).not_to_contain_text("Mine")


def test_auto_drops_the_job_that_it_supersedes_and_all_is_as_it_was_left(tab, app, app_home):
    def stored():
        return len(list(app_home.glob("datasets/starter/runs/bpr-*")))

    open_train(tab, app, SLOW)
    before = stored()
    tab.get_by_text("Auto", exact=True).click()
    wait_for(lambda: curve_points(tab))
    tab.get_by_text("fast", exact=True).click()
    expect(tab.locator(".st-key-result h3")).to_have_text(re.compile("^BPR"))
    nudge(tab, "Dimensions", -1)
    expect(tab.get_by_text(re.compile(r"Dimensions 64 → 50\. (Within noise|Better|Worse)"))).to_be_visible()
    assert stored() == before + 2
    canvas.pick(tab, "User", "73")
    expect(tab).to_have_url(re.compile("user=73"))
    position, title = slider(tab, "Dimensions").input_value(), tab.locator(".st-key-result h3").inner_text()

    open_page(tab, "Recommend")
    expect(tab.get_by_text("User 73", exact=True)).to_be_visible()
    open_page(tab, "Train")
    expect(tab.locator(".st-key-result h3")).to_have_text(title)
    expect(slider(tab, "Dimensions")).to_have_value(position)
    expect(tab.get_by_text("These settings were run before")).to_be_visible()
    assert stored() == before + 2


def test_a_killed_worker_and_a_cancel_are_reported(tab, app, app_home):
    open_train(tab, app, SLOW)
    press(tab, "Train")
    wait_for(lambda: curve_points(tab))
    workers_of(app_home)[0].kill()
    expect(tab.get_by_text("The background worker ended")).to_be_visible()
    press(tab, "Train")
    wait_for(lambda: curve_points(tab))
    tab.get_by_role("button", name="Cancel").click()
    expect(tab.get_by_text("Cancelled. Nothing was stored.")).to_be_visible()


def test_a_lone_run_is_charted_on_an_axis_of_possible_values(tab, tmp_path):
    reelgraph_json("train", "popular", env={"REELGRAPH_HOME": str(tmp_path)})
    with running_app(tmp_path) as url:
        tab.goto(f"{url}/Compare")
        plot = tab.locator(".js-plotly-plot").filter(has_text="Accuracy against coverage")
        assert plot.evaluate("({ _fullLayout: { xaxis, yaxis } }) => [xaxis.range, yaxis.range]") == [[0, 1], [0, 1]]


def test_the_graph_study_a_sweep_and_a_refit(tab, app):
    open_train(tab, app, "model=kg-bpr&kg-bpr=" + '{"epochs":4}')
    open_page(tab, "Compare")
    press(tab, "Refit on all ratings")
    expect(tab.get_by_test_id("stDataFrame").first).to_contain_text("Refitted on all ratings")

    press(tab, "Does the graph help?")
    press(tab, "Find out")
    expect(tab.get_by_text(re.compile("For films that nobody has rated, the graph .* 95% interval"))).to_be_visible()
    expect(tab.get_by_text(re.compile("For rated films, the graph"))).to_be_visible()

    tab.goto(f"{app}/Compare?dataset=starter&section=sweeps&model=bpr&bpr=" + '{"epochs":3}')
    tab.get_by_role("spinbutton", name="Trials").fill("5")
    tab.keyboard.press("Enter")
    settle(tab)
    press(tab, "Start the sweep")
    expect(tab.get_by_text(re.compile("5 of 5 trials: .* The best scores"))).to_be_visible()
    expect(tab.get_by_text("How much each setting matters")).to_be_visible()
    press(tab, "Use the best")
    expect(tab).to_have_url(re.compile("/Train.*learning_rate"))


def test_the_map_shows_neighbours_the_arrow_and_a_users_taste(tab, app):
    open_train(tab, app)
    open_page(tab, "Map")
    expect(tab.get_by_text(re.compile("UMAP of"))).to_be_visible(timeout=300_000)
    toolbar, area = (tab.locator(f".st-key-map .{part}").bounding_box() for part in ("modebar", "nsewdrag"))
    assert toolbar["y"] + toolbar["height"] <= area["y"]
    x, y, name = tab.locator(".st-key-map .js-plotly-plot").evaluate(
        """(plot) => {
            const { xaxis, yaxis } = plot._fullLayout, trace = plot._fullData[0], box = plot.getBoundingClientRect();
            const at = trace.x.indexOf(Math.max(...trace.x));
            const x = box.x + xaxis._offset + xaxis.l2p(trace.x[at]);
            return [x, box.y + yaxis._offset + yaxis.l2p(trace.y[at]), trace.text[at]];
        }"""
    )
    tab.mouse.move(x, y)
    expect(tab.locator(".hovertext")).to_contain_text(name[-6:])
    tab.mouse.click(x, y)
    expect(tab.locator(".st-key-beside-the-map .rg-row")).to_have_count(10)

    # On so small a map the labels collide: the selected one stays, and none covers another.
    labels = tab.locator(".st-key-map .annotation")
    tab.locator(".st-key-map .js-plotly-plot").evaluate("(plot) => (plot.style.width = '160px')")
    expect(labels.filter(visible=False).first).to_be_attached()
    expect(labels.last).to_be_visible()
    tab.wait_for_timeout(300)
    boxes = labels.filter(visible=True).evaluate_all("(all) => all.map((one) => one.getBoundingClientRect().toJSON())")
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    tab.locator(".st-key-map .js-plotly-plot").evaluate("(plot) => (plot.style.width = '')")

    press(tab, "A user")
    expect(tab.locator(".st-key-map .legend")).to_contain_text("Recommended")
    press(tab, "Nearest")
    lasso(tab)
    press(tab, "To a guest")
    expect(tab.locator(".st-key-list .rg-card")).to_have_count(10)

    tab.goto(f"{app}/Map?dataset=starter&node=Movie:1101&beside=arrow&relation=DIRECTED<&dimensions=3&colour=decade")
    expect(tab.locator(".rg-row", has_text="Tony Scott")).to_contain_text("known")
    expect(tab.locator(".st-key-map .legend")).to_contain_text("h + r")
    with tab.expect_download() as download:
        press(tab, "For TensorBoard's projector")
    assert download.value.path().read_bytes().startswith(b"PK")
