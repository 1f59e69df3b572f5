"""The kinds of thing in a dataset and the relations between them, which drive loading, colours and sentences."""

import re

from pydantic import BaseModel, ConfigDict


class Declaration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Kind(Declaration):
    label: str
    noun: str
    plural: str
    id_property: str = "id"
    name_property: str = "name"

    @property
    def one(self) -> str:
        """Such as "a user" and "an item"."""
        return f"{'an' if re.match('[aeio]|u(?!s|ni)', self.noun, re.IGNORECASE) else 'a'} {self.noun}"


class Relation(Declaration):
    type: str
    head: str
    tail: str
    forward: str
    """Reads from head to tail: Tony Scott *directed* Top Gun."""
    about_item: str
    """Describes the item by the other end: Top Gun, *directed by* Tony Scott."""
    role: str | None = None
    """A further label for every head of this relation."""
    category: bool = False
    """Its far end is a hub such as a genre: good for filters, and left out of path searches unless asked for."""


class Ontology(Declaration):
    item: Kind
    user: Kind
    others: tuple[Kind, ...] = ()
    relations: tuple[Relation, ...] = ()
    rating_type: str = "RATED"

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return (self.item, self.user, *self.others)

    def kind(self, label: str) -> Kind:
        return next(kind for kind in self.kinds if kind.label == label)

    def relation(self, type_: str) -> Relation:
        return next(relation for relation in self.relations if relation.type == type_)

    def item_relations(self) -> list[tuple[Relation, Kind]]:
        """The relations between the items and another kind, each with that kind."""
        others = {kind.label: kind for kind in self.others}
        return [
            (relation, others[far])
            for relation in self.relations
            for near, far in ((relation.head, relation.tail), (relation.tail, relation.head))
            if near == self.item.label and far in others
        ]


USER = Kind(label="User", noun="user", plural="users", id_property="userId")

MOVIES = Ontology(
    item=Kind(label="Movie", noun="film", plural="films", id_property="movieId", name_property="title"),
    user=USER,
    others=(
        Kind(label="Person", noun="person", plural="people", id_property="personId"),
        Kind(label="Genre", noun="genre", plural="genres", id_property="name"),
    ),
    relations=(
        Relation(
            type="DIRECTED", head="Person", tail="Movie", role="Director", forward="directed", about_item="directed by"
        ),
        Relation(type="WROTE", head="Person", tail="Movie", role="Writer", forward="wrote", about_item="written by"),
        Relation(type="ACTED_IN", head="Person", tail="Movie", role="Actor", forward="acted in", about_item="starring"),
        Relation(
            type="IN_GENRE",
            head="Movie",
            tail="Genre",
            category=True,
            forward="is in the genre",
            about_item="in the genre",
        ),
    ),
)
