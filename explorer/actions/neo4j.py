"""Bringing in a Neo4j database that Reelgraph did not write. It is only ever read."""

from collections.abc import Mapping

from explorer.actions.access import owner_only
from explorer.data import store
from explorer.data.report import Progress, quietly
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.graph import origin, snapshot, survey
from explorer.graph.client import Database, Login
from explorer.graph.origin import Origin
from explorer.graph.survey import Roles, Survey

DEFAULT_NAME = "neo4j"


@owner_only
def examine(login: Login) -> Survey:
    """Tests the connection and reads the schema. Snapshots of this database are browsed live from then on."""
    found = survey.survey(Database(login))
    origin.remember_password(login)
    return found


@owner_only
def import_snapshot(
    login: Login, found: Survey, roles: Roles, name: str, *, replace: bool = False, progress: Progress = quietly
) -> DatasetInfo:
    store.check_name(name, replace=replace)
    taken = snapshot.take(Database(login), found, roles, progress)
    terms = "A snapshot of a Neo4j database. The terms of that database's owner apply."
    info = store.save(name, taken.dataset, taken.report, terms, replace=replace)
    origin.record(info, Origin(info.base, login.uri, login.username, login.database, taken.spellings, taken.numbered))
    return info


@owner_only
def import_neo4j(
    name: str | None = None, replace: bool = False, mapping: Mapping[str, str] = {}, report: Progress = quietly
) -> DatasetInfo:
    """From the database that the environment names. `mapping` corrects the proposal, as in {"items": "Movie"}."""
    login = Login.from_environment()
    if login is None:
        raise UserError("Name the database first, in NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD.")
    store.check_name(name or DEFAULT_NAME, replace=replace)
    report("Reading the schema", None)
    found = examine(login)
    roles = survey.propose(found, dict(mapping))
    return import_snapshot(login, found, roles, name or DEFAULT_NAME, replace=replace, progress=report)
