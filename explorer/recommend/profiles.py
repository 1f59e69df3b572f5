"""Who is asking: a user, the same user in a what-if, or a guest."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.data.links import link_index
from explorer.errors import UserError
from explorer.runs.arrays import arrays_of
from explorer.runs.loaded import Loaded
from models.data import Interactions
from models.queries import GUEST, Query


@dataclass(frozen=True)
class Profile:
    """Without a user it is a guest, who is known by `added`, by `attributes`, or by both."""

    user: str | None = None
    added: tuple[tuple[str, float], ...] = ()
    """Item ids with their ratings."""
    removed: tuple[str, ...] = ()
    attributes: tuple[tuple[str, str], ...] = ()

    @property
    def is_what_if(self) -> bool:
        return self.user is not None and bool(self.added or self.removed)


def ask(loaded: Loaded, profile: Profile) -> tuple[Query, np.ndarray]:
    """The profile as a query, and the rows of everything that it has rated, in any part of the split."""
    added = {loaded.row(item): value for item, value in profile.added}
    if profile.user is None:
        _require_ability(loaded, profile)
        return Query.of_guest(added, len(loaded.item_ids), _codes(loaded, profile)), np.array(list(added), np.int64)
    query, rated = ask_users(loaded, np.array([user_place(loaded, profile.user)]))
    if profile.is_what_if:
        _require_ability(loaded, profile)
        query = query.edited(added, [loaded.row(item) for item in profile.removed])
    return query, np.array([*rated.items, *added], np.int64)


def user_place(loaded: Loaded, user: str) -> int:
    dataset = loaded.dataset
    row = link_index(dataset).row_of.get(dataset.user_key(user))
    if row is None:
        raise UserError(f"There is no {dataset.ontology.user.noun} with the id '{user}'.")
    return row - len(dataset.items) - len(dataset.entities)


def ask_users(loaded: Loaded, places: np.ndarray) -> tuple[Query, Interactions]:
    """A query for these rows of today's users, and all that they have rated. Who came after training is a guest."""
    today = arrays_of(loaded.dataset)
    rated = today.data.interactions.of_users(places)
    if today is loaded.trained_on:
        return Query.of_users(places, loaded.train, today.data.attributes), rated
    size = {"n_users": len(places), "n_items": len(loaded.item_ids)}
    rated = Interactions.of(rated.users, loaded.rows[rated.items], rated.values, rated.times, **size)
    users = loaded.user_ids.get_indexer(loaded.dataset.users["id"].iloc[places])
    query, known = Query.of_users(users.clip(0), loaded.train, loaded.trained_on.data.attributes), users >= 0
    history = query.history.take(known[query.history.users]).joined(rated.take(~known[rated.users]))
    attributes = None if query.attributes is None else np.where(known[:, None], query.attributes, -1)
    return replace(query, users=np.where(known, users, GUEST), history=history, attributes=attributes), rated


def _codes(loaded: Loaded, profile: Profile) -> list[int] | None:
    known, given = loaded.trained_on.attribute_values, dict(profile.attributes)
    for name, value in given.items():
        if value not in known.get(name, ()):
            raise UserError(f"No {loaded.dataset.ontology.user.noun} here has the {name} '{value}'.")
    return [values.index(given[name]) if name in given else -1 for name, values in known.items()] if given else None


def _require_ability(loaded: Loaded, profile: Profile) -> None:
    model, title, items = loaded.model, loaded.run.title, loaded.dataset.ontology.item.plural
    by_history = bool(profile.added or profile.removed) and model.abilities.histories
    if by_history or (profile.attributes and model.uses_attributes):
        return
    if profile.added or profile.removed:
        raise UserError(f"{title} does not read a history, so naming {items} changes nothing. Choose another model.")
    if profile.attributes:
        raise UserError(f"{title} does not read attributes. Name a few {items} too, or choose a model that does.")
    raise UserError(f"Name a few {items} first.")
