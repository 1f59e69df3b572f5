"""Stories for presenting. A story holds all that it shows, so that opening it computes nothing and needs no run."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from explorer.actions import graph, maps, recommending
from explorer.actions.access import owner_only
from explorer.data import store
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.graph.shelf import Shelf
from explorer.maps.sheets import Sheet, colourings, sheet_of
from explorer.recommend.cards import Card
from explorer.recommend.profiles import Profile
from explorer.recommend.tastes import Taste
from explorer.runs.run import Run

NEIGHBOURS_SHOWN, FEW_NEIGHBOURS = 16, 3


@dataclass(frozen=True)
class Story:
    """A part that the dataset or the run cannot give is empty, and its step is left out."""

    version: str
    neighbourhood: list[str]
    """Node keys, the story's item first."""
    path: list[str]
    path_sentence: str
    sheet: Sheet | None
    model: str
    user: str | None
    taste: Taste | None
    cards: list[Card]
    unrated: Card | None


_FORM = TypeAdapter(Story)


def compose(
    info: DatasetInfo, run: Run | None, user: str | None, item: str, ends: tuple[str, str] | None = None
) -> Story:
    """`ends` are the keys of the path's two ends."""
    dataset = store.load(info)
    index, key = link_index(dataset), dataset.item_key(item)
    around = dict.fromkeys(link.far_end(key) for link in index.facts_of(key))
    if len(around) < FEW_NEIGHBOURS:
        around |= dict.fromkeys(link.far_end(near) for near in around for link in index.facts_of(near))
        around.pop(key, None)
    found = graph.find_paths(info, *(ends or usual_ends(info)))
    sheet, taste, cards, unrated = None, None, [], None
    if mapped := maps.default_run(info):
        sheet = sheet_of(maps.picture_of(info, maps.View(mapped.id)), colourings(dataset)[0])
    if run and user:
        taste, listing = recommending.taste(info, run, Profile(user)), recommending.recommend(info, run, Profile(user))
        cards = listing.cards
        candidates = [card for card in [*cards, *listing.unrated] if card.unrated and card.reason and card.reason.paths]
        unrated = next((card for card in candidates if card.reason and card.reason.cause), next(iter(candidates), None))
    path, sentence = (found.paths[0], found.sentences()[0]) if found.length else ([], "")
    neighbourhood = [key, *list(around)[:NEIGHBOURS_SHOWN]]
    return Story(
        info.version, neighbourhood, path, sentence, sheet, run.title if run else "", user, taste, cards, unrated
    )


def usual_ends(info: DatasetInfo) -> tuple[str, str]:
    """The two best known items."""
    dataset = store.load(info)
    keys = [dataset.item_key(item) for item in recommending.best_known(info, 2)]
    return keys[0], keys[-1]


def saved(info: DatasetInfo) -> list[str]:
    return _shelf(info).names()


def read(info: DatasetInfo, name: str) -> tuple[Story, DatasetInfo]:
    """The story, and the dataset as it was when the story was saved."""
    try:
        story = _FORM.validate_python(_shelf(info).read(name))
    except (ValueError, KeyError) as error:
        raise UserError(f"The story “{name}” is damaged. Delete it and save it again.") from error
    return story, store.at_version(info, story.version) or info


@owner_only
def save(info: DatasetInfo, name: str, story: Story, *, replace: bool = False) -> None:
    _shelf(info).save(name, _FORM.dump_python(story, mode="json"), replace=replace)


@owner_only
def delete(info: DatasetInfo, name: str) -> None:
    _shelf(info).delete(name)


def _shelf(info: DatasetInfo) -> Shelf:
    return Shelf(info, "stories")
