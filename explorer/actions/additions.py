"""Growing a dataset, and taking the latest addition back."""

from explorer.actions.access import owner_only
from explorer.data import additions, store
from explorer.data.sources import Source
from explorer.data.store import DatasetInfo
from explorer.jobs import queue
from explorer.jobs.queue import Job

add_item = owner_only(additions.add_item)
append_files = owner_only(additions.append_source)
take_back = owner_only(store.take_back)


@owner_only
def start_append(info: DatasetInfo, source: Source) -> Job:
    return queue.submit("import", f"Adding to {info.name}", info.id, {"source": source.model_dump(mode="json")})
