"""MovieLens editions that are fetched by name, from GroupLens or a mirror."""

import hashlib
import os
from pathlib import Path

import httpx

from explorer.data import files
from explorer.data.report import Progress
from explorer.errors import UserError

ADDRESS_VARIABLE = "REELGRAPH_MOVIELENS_URL"
ADDRESS = "https://files.grouplens.org/datasets/movielens"
TIMEOUT = httpx.Timeout(30, connect=5)

# An edition without a published checksum is checked by the zip's own checksums, as it is read.
EDITIONS = {
    "ml-1m": "sha256:a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
    "ml-100k": "md5:0e33842e24a9c977be4e0107933c0723",
    "ml-latest-small": None,
}


def download(edition: str, folder: Path, progress: Progress) -> Path:
    address = f"{os.environ.get(ADDRESS_VARIABLE, ADDRESS).rstrip('/')}/{edition}.zip"
    advice = f"You can also download {ADDRESS}/{edition}.zip yourself and import that file."
    algorithm, _, published = (EDITIONS[edition] or "sha256").partition(":")
    path, checksum = folder / f"{edition}.zip", hashlib.new(algorithm, usedforsecurity=False)
    progress(f"Downloading {path.name}", None)
    try:
        with httpx.stream("GET", address, timeout=TIMEOUT, follow_redirects=True) as reply, path.open("wb") as file:
            if reply.is_error:
                raise UserError(f"The download of {path.name} was refused (HTTP {reply.status_code}). {advice}")
            total = int(reply.headers.get("Content-Length", 0))
            for chunk in reply.iter_bytes():
                file.write(chunk)
                checksum.update(chunk)
                files.check_size(path.name, max(total, file.tell()), files.LARGEST_FILE)
                fraction = min(1, reply.num_bytes_downloaded / total) if total else None
                progress(f"Downloading {path.name} ({file.tell() / 1e6:.1f} MB)", fraction)
    except httpx.HTTPError as error:
        raise UserError(f"{path.name} could not be downloaded ({error or type(error).__name__}). {advice}") from error
    if published and published != checksum.hexdigest():
        raise UserError(
            f"The downloaded {path.name} does not have its published checksum, so it was not used. {advice}"
        )
    return path
