"""Cards, short lists and the chart of a score's parts. Pages and reports get the same markup."""

import base64
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import streamlit as st
from markupsafe import Markup

from explorer.data import posters, store
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.recommend.cards import Card
from explorer.recommend.tastes import Taste
from explorer.ui.markup import macros, show_markup

SOURCE_NAMES = {"taste": "Similar tastes", "graph": "The graph", "popularity": "Popularity", "profile": "Who you are"}


def show(
    info: DatasetInfo,
    cards: Sequence[Card],
    *,
    key: str,
    marks: Mapping[str, str] = {},
    chosen: str | None = None,
    clickable: bool = False,
) -> None:
    show_markup(grid(info, cards, marks, chosen, clickable), key)


def clicked(*keys: str) -> str | None:
    """The id of the card that was just clicked in one of these grids. Call it before `show`."""
    return next(filter(None, ((st.session_state.get(key) or {}).get("chosen") for key in keys)), None)


def show_rows(rows: Iterable[tuple[int, str, str]], *, key: str) -> None:
    """A short list. Each row has a number, a name and a mark."""
    show_markup(macros().rows(rows), key)


def show_titles(cards: Sequence[Card], marks: Mapping[str, str], *, key: str) -> None:
    show_rows(((number, card.title, marks.get(card.id, "")) for number, card in enumerate(cards, start=1)), key=key)


def show_parts(info: DatasetInfo, card: Card, *, key: str) -> None:
    assert card.reason
    reason, items = card.reason, info.ontology.item.plural
    facts = reason.facts if len(reason.facts) <= 6 else [*reason.facts[:4], *reason.facts[-2:]]
    sections = {
        "By source": [(SOURCE_NAMES.get(name, name), value) for name, value in reason.sources.items()],
        f"By your own {items}": reason.history,
        "By its facts in the graph": facts,
    }
    count, total = reason.other_history
    rest = f"{count:,} more of your {items} add {total:+.3f} together. " if count else ""
    sums = f"The sources add up to the score, {card.score:.3f}." if reason.exact else "The parts are estimates."
    show_markup(macros().bars(sections, f"{rest}{sums} Method: {reason.method}."), key)


def grid(
    info: DatasetInfo,
    cards: Sequence[Card],
    marks: Mapping[str, str] = {},
    chosen: str | None = None,
    clickable: bool = False,
) -> Markup:
    return Markup(macros().grid([_tile(info, card, marks.get(card.id)) for card in cards], chosen, clickable))


def taste_line(info: DatasetInfo, taste: Taste) -> str:
    parts = [", ".join(taste.attributes).capitalize()] if taste.attributes else []
    parts.append(f"Liked {len(taste.liked):,} of the {taste.rated:,} {info.ontology.item.plural} that the model saw")
    if taste.genres:
        parts.append(", ".join(f"{name} {share:.0%}" for name, share in taste.genres))
    if taste.liked:
        parts.append("Favourites: " + ", ".join(list(taste.liked.values())[:3]))
    return " · ".join(parts)


def _tile(info: DatasetInfo, card: Card, mark: str | None) -> dict[str, Any]:
    index, poster = link_index(store.load(info)), posters.poster(info, card.id)
    path = card.reason.paths[0] if card.reason and card.reason.paths else []
    names = store.load(info).nodes["name"]
    return {
        "card": card,
        "mark": mark or ("held-out hit" if card.hit else "graph" if card.reason and card.reason.cause else ""),
        # Items of one genre share a hue, and each has its own pattern.
        "hue": zlib.crc32((card.genres or [card.title])[0].encode()) % 360 + zlib.crc32(card.id.encode()) % 24,
        "offset": 45 + zlib.crc32(card.title.encode()) % 50,
        "poster": poster and f"data:image/jpeg;base64,{base64.b64encode(poster).decode()}",
        "path": " → ".join(names.iat[index.row_of[key]] for key in path),
    }
