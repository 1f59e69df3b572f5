"""Chosen users' lists as one HTML file that works offline and prints well."""

import jinja2

from explorer.actions import recommending
from explorer.data.store import DatasetInfo
from explorer.recommend.lists import Options
from explorer.recommend.profiles import Profile
from explorer.runs.run import Run
from explorer.ui import cards
from explorer.ui.components import asset


def report(info: DatasetInfo, runs: list[Run], users: list[str], options: Options) -> str:
    pages = [
        {
            "heading": f"{info.ontology.user.noun.capitalize()} {user}, by {run.title}",
            "taste": cards.taste_line(info, recommending.taste(info, run, Profile(user))),
            "cards": cards.grid(info, recommending.recommend(info, run, Profile(user), options).cards),
        }
        for user in users
        for run in runs
    ]
    template = jinja2.Template(asset("report.html"), autoescape=True)
    return template.render(info=info, runs=runs, pages=pages, style=asset("markup.css"))
