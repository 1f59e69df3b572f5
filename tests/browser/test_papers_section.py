"""The Compare page's section with the papers' tables."""

import re

from playwright.sync_api import expect

from tests.app.samples import import_tables, two_camps
from tests.browser.driving import settle


def test_a_button_fills_in_our_figures_beside_the_papers(tab, app, app_home, tmp_path, monkeypatch):
    monkeypatch.setenv("REELGRAPH_HOME", str(app_home))
    import_tables(tmp_path, "papers", **two_camps())
    address = f"{app}/Compare?dataset=papers&section=papers"
    tab.goto(f"{address}&table=table-5")
    row = tab.get_by_role("row").filter(has_text="0.0481")
    expect(row).to_have_text(re.compile(r"KG-BPR\s*0\.0481\s*–"))
    settle(tab)
    tab.get_by_role("button", name=re.compile(r"Run the \d+ experiments")).click()
    expect(row).to_have_text(re.compile(r"KG-BPR\s*0\.0481\s*[01]\.\d{4}"))
    expect(tab.get_by_role("cell", name="–", exact=True)).to_have_count(0)
    expect(tab.get_by_role("button", name=re.compile("Run the"))).to_have_count(0)

    tab.goto(address)
    expect(tab.get_by_role("button", name=re.compile(r"Run the remaining \d+ of \d+"))).to_be_visible()
    expect(tab.locator(".js-plotly-plot .scatterlayer .trace")).to_have_count(2)  # Figure 15 rests on the same runs
    settle(tab)
