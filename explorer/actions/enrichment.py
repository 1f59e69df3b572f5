"""Fetching credits from a service."""

from explorer.actions.access import owner_only
from explorer.data import enrichment
from explorer.data.services import tmdb
from explorer.data.store import DatasetInfo
from explorer.jobs import handover, queue
from explorer.jobs.queue import Job

enrich = owner_only(enrichment.enrich)


@owner_only
def start_enrichment(
    info: DatasetInfo, service: enrichment.Service, *, key: str | None = None, extras: bool = False
) -> Job:
    ticket = handover.offer(tmdb.checked_key(key)) if service == "tmdb" else None
    arguments = {"service": service, "extras": extras, "ticket": ticket}
    return queue.submit("enrich", f"Credits for {info.name}", info.id, arguments)
