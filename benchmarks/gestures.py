"""A reader's gestures on each page. Each function gives the milliseconds of every round, by gesture."""

import json
import random
from collections import defaultdict

from playwright.sync_api import Page, expect

from benchmarks.clocks import clocked
from explorer.actions import recommending
from explorer.data import store
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.recommend.profiles import Profile
from explorer.runs.run import Run
from tests.browser import canvas, driving

CANVAS = "document.querySelector('.graph-canvas')"
HEADING = "document.querySelector('.node-panel h4')?.textContent"
CARDS = "document.querySelector('.st-key-list .rg-cards')?.textContent"
BESIDE_THE_MAP = "document.querySelector('.st-key-beside-the-map')?.textContent"
Times = dict[str, list[float]]


def label_of(info: DatasetInfo, key: str) -> str:
    index = link_index(store.load(info))
    return index.labels[index.row_of[key]]


def type_name(tab: Page, box: str, label: str) -> float:
    typing = tab.get_by_role("combobox", name=box, exact=True)
    first = "document.querySelector('.node-picker :popover-open li span')?.textContent"
    return clocked(tab, lambda: typing.fill(label), f"{first} === {label!r}")


def pick(tab: Page, box: str, label: str, changing: str) -> float:
    """From the Enter key until the expression has another value."""
    type_name(tab, box, label)
    before = json.dumps(tab.evaluate(changing))
    return clocked(tab, lambda: tab.keyboard.press("Enter"), f"({changing} ?? {before}) !== {before}")


def browse(tab: Page, url: str, info: DatasetInfo, items: list[str]) -> Times:
    index, seeded, times = link_index(store.load(info)), random.Random(0), defaultdict(list)
    is_shown = f"{CANVAS}.dataset.selected === {{!r}} && {HEADING} === {{!r}}".format
    tab.goto(f"{url}/Graph?dataset={info.name}")
    for item in items:
        label = label_of(info, item)
        times["Type a name"].append(type_name(tab, "Search", label))
        times["Search"].append(clocked(tab, lambda: tab.keyboard.press("Enter"), is_shown(item, label)))
        shown = canvas.labels(tab)
        other = seeded.choice(
            [key for key in shown if any(link.far_end(key) not in shown for link in index.facts_of(key))]
        )
        x, y = canvas.point_of(tab, other)
        times["Select"].append(clocked(tab, lambda x=x, y=y: tab.mouse.click(x, y), is_shown(other, shown[other])))
        tab.wait_for_timeout(200)  # or the next click would make a double one with this
        grown = f"{CANVAS}.dataset.nodes > {len(shown)}"
        times["Expand"].append(clocked(tab, lambda x=x, y=y: tab.mouse.dblclick(x, y), grown))
    return times


def find_paths(tab: Page, url: str, info: DatasetInfo, items: list[str]) -> Times:
    tab.goto(f"{url}/Paths?dataset={info.name}")
    times = []
    for item in items:
        type_name(tab, "From", label := label_of(info, item))
        answered = f"({CANVAS}?.canvas.nodes.get({item!r}) || document.body.innerText.includes('There is no path'))"
        heading = f"document.querySelector('h3').textContent.replaceAll('\\u2060', '').includes({label!r})"
        times.append(clocked(tab, lambda: tab.keyboard.press("Enter"), f"{heading} && {answered}"))
    return {"A shortest path": times}


def cypher_for(item: str) -> str:
    return f"MATCH (m:Movie {{movieId: '{item.partition(':')[2]}'}})-[r:ACTED_IN|IN_GENRE]-(x) RETURN m, r, x"


def query(tab: Page, url: str, info: DatasetInfo, items: list[str]) -> Times:
    tab.goto(f"{url}/Cypher?dataset={info.name}")
    editor, times = tab.get_by_role("textbox", name="Cypher"), []
    for item in items:
        editor.fill(cypher_for(item))
        times.append(clocked(tab, lambda: editor.press("Control+Enter"), f"{CANVAS}?.canvas.nodes.get({item!r})"))
    return {"A query": times}


def look_at_the_map(tab: Page, url: str, info: DatasetInfo, items: list[str]) -> Times:
    tab.goto(f"{url}/Map?dataset={info.name}&node={items[-1]}")
    expect(tab.locator(".st-key-map .annotation-text").first).to_be_attached()
    return {"The nearest items": [pick(tab, "Find", label_of(info, item), BESIDE_THE_MAP) for item in items]}


def recommend(tab: Page, url: str, info: DatasetInfo, run: Run, users: list[str]) -> Times:
    """The first half of the users get a list, and the others a what-if."""
    seeded, half = random.Random(1), len(users) // 2
    tab.goto(f"{url}/Recommend?dataset={info.name}&run={run.id}")
    expect(tab.locator(".st-key-list .rg-card")).to_have_count(10)
    lists, what_ifs = [pick(tab, "User", f"User {user}", CARDS) for user in users[:half]], []
    driving.press(tab, "What if?")
    for user in users[half:]:
        pick(tab, "User", f"User {user}", CARDS)
        loved = seeded.choice(recommending.recommend(info, run, Profile(user), explain=False).cards)
        what_ifs.append(pick(tab, "Had loved", label_of(info, f"Movie:{loved.id}"), CARDS))
    return {"Ten explained cards": lists, "A what-if": what_ifs}
