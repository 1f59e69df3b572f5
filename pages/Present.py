"""A short story for an audience: graph, path, map, list, reason, and an item that nobody has rated."""

from explorer.ui import selection
from explorer.ui.shell import page
from explorer.ui.story import tell
from explorer.ui.story_editor import chosen_story

with page("Present") as info:
    story, told_of = chosen_story(info)
    tell(told_of, story, presenting=bool(selection.recall("stage")))
