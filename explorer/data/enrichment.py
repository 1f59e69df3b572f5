"""Building the movie graph from a service's credits, as one addition that can be taken back."""

import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import pandas as pd
from rapidfuzz import fuzz

from explorer.data import additions, downloads, posters, store, vocabulary, workspace
from explorer.data.dataset import Dataset, among
from explorer.data.draft import Draft
from explorer.data.matching import comparable
from explorer.data.readers import references
from explorer.data.report import Progress, quietly
from explorer.data.services import tmdb, wikidata
from explorer.data.services.client import CACHE_SECONDS, Credit, Film, Findings
from explorer.data.sources import Source, read_source
from explorer.data.store import DatasetInfo
from explorer.data.tables import Table
from explorer.data.validator import validate
from explorer.errors import UserError

Service = Literal["wikidata", "tmdb"]
SERVICES: dict[Service, str] = {"wikidata": "Wikidata", "tmdb": "TMDb"}
LATER_EDITION = "ml-latest-small"
_KNOWN = ["id", "name", "other_title", "year", "imdb_id", "tmdb_id"]


@dataclass(frozen=True)
class Outcome:
    matched: int
    unmatched: int
    facts: int
    """How many were added."""
    posters: int
    misses: list[dict[str, str]]
    """id, title and reason for each unmatched film."""
    notes: list[str]


def can_enrich(info: DatasetInfo) -> bool:
    return info.ontology.item.label == "Movie"


def enrich(
    info: DatasetInfo, service: Service, *, key: str | None = None, extras: bool = False, progress: Progress = quietly
) -> Outcome:
    """Gives each film the directors, writers and cast that it lacks, and with `extras` its studios and countries."""
    if not can_enrich(info):
        raise UserError(
            f"{SERVICES[service]} is asked about films, and “{info.name}” holds {info.ontology.item.plural}."
        )
    key = tmdb.checked_key(key) if service == "tmdb" else ""
    notes: list[str] = []
    films = _films(info, notes, progress)
    if service == "tmdb":
        findings, terms = tmdb.look_up(films, progress, key, extras=extras), tmdb.TERMS
    else:
        findings, terms = wikidata.look_up(films, progress, extras=extras), wikidata.TERMS
    # Fetching takes minutes, in which the dataset may have grown.
    current = store.read_info(info.folder)
    if current.base != info.base:
        raise UserError(f"“{info.name}” was replaced meanwhile, so nothing was added. Try again.")
    dataset = store.load(current)
    draft = _draft(dataset, findings, SERVICES[service])
    notes += [*findings.notes, *draft.report.notes]
    draft.report.notes = [f"{SERVICES[service]} matched {len(findings.credits):,} of {len(films):,} films.", *notes]
    layer = validate(draft)
    if not additions.is_empty(layer, dataset) or (findings.posters and terms not in current.terms):
        store.append(current, f"Credits from {SERVICES[service]}", layer, draft.report, terms)
    labels = store.load(info).nodes["label"]
    misses = [
        {"id": id_, "title": labels[dataset.item_key(id_)], "reason": why} for id_, why in findings.unmatched.items()
    ]
    poster_count = _store_posters(info, findings, progress)
    return Outcome(len(findings.credits), len(misses), len(layer.facts), poster_count, misses, notes)


def _films(info: DatasetInfo, notes: list[str], progress: Progress) -> list[Film]:
    items = store.load(info).items
    if "imdb_id" not in items and "MovieLens" in info.terms:
        try:
            items = items.merge(_later_links(items, progress), on="id", how="left", suffixes=("", " (later)"))
        except UserError as error:
            notes.append(f"Films were matched by title and year alone, for want of MovieLens's links.csv: {error}")
    known = items.reindex(columns=_KNOWN).astype(object)
    return [
        Film(id_, tuple(filter(None, (name, other_title))), year, imdb_id, tmdb_id)
        for id_, name, other_title, year, imdb_id, tmdb_id in known.where(known.notna(), None).itertuples(index=False)
    ]


def _later_links(items: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    """Outside ids from a later edition, where it has much the same film under the same id. 100K numbers its own way."""
    path = workspace.home() / "cache" / f"{LATER_EDITION}.zip"
    if path.exists():
        later = read_source(Source(path=path))[0].items
    else:
        with TemporaryDirectory(prefix="reelgraph-") as folder:
            fetched = downloads.download(LATER_EDITION, Path(folder), progress)
            later = read_source(Source(path=fetched))[0].items
            workspace.write_bytes(path, fetched.read_bytes())
    both = items[["id", "name", "year"]].merge(later.reindex(columns=_KNOWN), on="id", suffixes=("", "_later"))
    alike = [
        any(fuzz.partial_ratio(comparable(name), comparable(title)) >= 85 for title in titles if isinstance(title, str))
        for name, *titles in both[["name", "name_later", "other_title"]].itertuples(index=False)
    ]
    close_in_time = ((both["year"] - both["year_later"]).abs() <= 2).fillna(False)
    return both.loc[close_in_time & pd.Series(alike, dtype=bool), ["id", "imdb_id", "tmdb_id"]]


def _draft(dataset: Dataset, findings: Findings, service: str) -> Draft:
    draft, people = Draft(dataset.ontology, existing=dataset), _known_people(dataset, findings)
    found = [
        (item, credit.field, people.get(credit.id, credit.id), credit.name)
        for item, credits in findings.credits.items()
        for credit in credits
    ]
    credits = pd.DataFrame(found, columns=["item", "field", "id", "name"], dtype="str")
    for field, rows in credits.set_axis([0] * len(credits)).groupby("field"):
        relation, kind = vocabulary.usual_relation(field, dataset.ontology)
        facts = dataset.facts[dataset.facts["relation"] == relation.type]
        has_some = among(f"{dataset.ontology.item.label}:" + rows["item"], pd.concat([facts["head"], facts["tail"]]))
        if has_some.any():
            draft.report.notes.append(f"{rows['item'][has_some].nunique():,} films keep the {field} that they had.")
        rows = rows[~has_some]
        rows = rows.assign(order=rows.groupby("item").cumcount().array) if relation.role else rows.drop(columns="id")
        references.link(draft, relation, kind, Table(service, rows))
    return draft


def _known_people(dataset: Dataset, findings: Findings) -> dict[str, str]:
    """Our id for each of the service's people whom we have. A name alone is not enough: a film or an id must agree."""
    people = dataset.entities[dataset.entities["kind"] == vocabulary.PERSON.label]
    names = dict(zip(people["id"].tolist(), map(comparable, people["name"].tolist()), strict=True))
    credited = defaultdict(list)
    for head, tail in zip(dataset.facts["head"].tolist(), dataset.facts["tail"].tolist(), strict=True):
        credited[tail].append(head.removeprefix(f"{vocabulary.PERSON.label}:"))

    def ours(item: str, credit: Credit) -> str | None:
        candidates = (credit.tmdb_id, f"tmdb-{credit.tmdb_id}", *credited[dataset.item_key(item)])
        name = comparable(credit.name)
        return next((id_ for id_ in candidates if id_ and names.get(id_) == name), None)

    return {
        credit.id: id_
        for item, credits in findings.credits.items()
        for credit in credits
        if credit.id and credit.id not in names and (id_ := ours(item, credit))
    }


def _store_posters(info: DatasetInfo, findings: Findings, progress: Progress) -> int:
    paths = {item: posters.poster_path(info, item) for item in findings.posters}
    fresh = {
        item for item, path in paths.items() if path.exists() and time.time() - path.stat().st_mtime < CACHE_SECONDS
    }
    wanted = {item: address for item, address in findings.posters.items() if item not in fresh}
    for item, image in tmdb.fetch_posters(wanted, progress):
        workspace.write_bytes(paths[item], image, durable=False)
    return sum(path.exists() for path in paths.values())
