"""Imports, additions from files and enrichment, as jobs. Each result names its dataset."""

from dataclasses import asdict
from typing import Any

from explorer.data import additions, enrichment, importing, store, uploads
from explorer.data.sources import Source
from explorer.errors import EXPECTED_ERRORS
from explorer.jobs import handover
from explorer.jobs.reporter import Reporter


def import_dataset(
    reporter: Reporter, source: dict[str, Any], name: str | None = None, replace: bool = False, credits: bool = False
) -> dict[str, Any]:
    """Adds to the job's dataset if it has one. With `credits`, Wikidata is asked afterwards."""
    files = Source(**source)
    if reporter.job.dataset:
        info = additions.append_source(store.find(reporter.job.dataset), files, reporter)
    else:
        info = importing.import_source(files, name, replace=replace, progress=reporter)
    for path, _ in files.inputs:
        uploads.discard(path)
    if not credits:
        return _result(info)
    try:
        return _result(info, **asdict(enrichment.enrich(info, "wikidata", progress=reporter)))
    except EXPECTED_ERRORS as error:
        return _result(info, warning=f"The ratings and genres are ready, but without credits: {error}")


def enrich(reporter: Reporter, service: enrichment.Service, extras: bool, ticket: str | None = None) -> dict[str, Any]:
    info, key = store.find(reporter.job.dataset), handover.collect(ticket) if ticket else None
    return _result(info, **asdict(enrichment.enrich(info, service, key=key, extras=extras, progress=reporter)))


def _result(info: store.DatasetInfo, **more: Any) -> dict[str, Any]:
    now = store.read_info(info.folder)
    return {"dataset": now.name, "version": now.version, **more}
