"""Driving the graph canvas and the node picker with a real mouse and keyboard."""

from playwright.sync_api import expect

from tests.browser.driving import settle


def drawn(tab, nodes=None):
    """The first canvas on the page, once it is drawn, with this many nodes if that is given."""
    canvas = tab.locator(".graph-canvas[data-nodes]").first
    if nodes is not None:
        expect(canvas).to_have_attribute("data-nodes", str(nodes))
    expect(canvas).to_be_visible()
    return canvas


def ask(tab, expression, argument=None):
    """Evaluates JavaScript in which `canvas`, `network` and `argument` are defined."""
    return drawn(tab).evaluate(
        f"({{canvas}}, argument) => {{ const {{network}} = canvas; return {expression} }}", argument
    )


def labels(tab):
    return ask(tab, "Object.fromEntries(canvas.nodes.get().map((node) => [node.id, node.title]))")


def positions(tab):
    return ask(tab, "network.getPositions()")


def key_of(tab, label):
    return next(key for key, shown in labels(tab).items() if shown == label)


def point_of(tab, key):
    box, point = drawn(tab).bounding_box(), ask(tab, "network.canvasToDOM(network.getPosition(argument))", key)
    return box["x"] + point["x"], box["y"] + point["y"]


def click_node(tab, key):
    tab.mouse.click(*point_of(tab, key))
    expect(drawn(tab)).to_have_attribute("data-selected", key)
    settle(tab)


def changing(tab, gesture):
    """Makes a gesture, and waits until the canvas shows other nodes."""
    before = ask(tab, "canvas.nodes.getIds().join()")
    gesture()
    tab.wait_for_function(
        "(before) => (document.querySelector('.graph-canvas')?.canvas.nodes.getIds().join() ?? before) !== before",
        arg=before,
    )
    settle(tab)


def pick(tab, label, text):
    tab.get_by_role("combobox", name=label, exact=True).fill(text)
    tab.keyboard.press("Enter")


def overlapping_labels(tab):
    """Pairs of nodes whose dots or labels overlap, by the sizes that the browser measured."""
    boxes = ask(tab, "canvas.nodes.getIds().flatMap((id) => canvas.boxesOf(id).map((box) => ({ id, ...box })))")
    return [
        (a["id"], b["id"])
        for a in boxes
        for b in boxes
        if a["id"] < b["id"]
        and a["left"] < b["right"]
        and b["left"] < a["right"]
        and a["top"] < b["bottom"]
        and b["top"] < a["bottom"]
    ]
