"""Chosen users' lists as one HTML file that works offline and prints well."""

from explorer.actions import recommending
from explorer.data.store import DatasetInfo
from explorer.recommend.lists import Options
from explorer.recommend.profiles import Profile
from explorer.runs.run import Run
from explorer.ui import cards
from explorer.ui.components import asset, template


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
    return template("report.html").render(info=info, runs=runs, pages=pages, style=asset("markup.css"))
