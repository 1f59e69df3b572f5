"""The files of an import, and the limits on them. An archive is read in memory and never unpacked to disk."""

import errno
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from explorer.errors import UserError

GB = 10**9
LARGEST_FILE = 3 * GB
LARGEST_UNPACKED = 6 * GB
MOST_ROWS = 100_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 50_000_000
LONGEST_FIELD = 1_000_000
LONGEST_NAME = 1_000


@dataclass(frozen=True)
class InputFile:
    path: Path
    member: str | None = None
    """Its place inside the zip at `path`."""

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name if self.member else self.path.name

    @property
    def plain_name(self) -> str:
        return self.name.lower().removesuffix(".gz")

    def read(self) -> bytes:
        with refusing_damage(self.path.name), self._open() as file:
            if self.name.lower().endswith(".gz"):
                # A gzip file does not state its size reliably, so it is measured before it is held.
                with gzip.open(file) as unpacked:
                    check_size(self.name, unpacked.seek(LARGEST_FILE + 1), LARGEST_FILE)
                    unpacked.seek(0)
                    return unpacked.read()
            return file.read()

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        if self.member is None:
            check_size(self.name, self.path.stat().st_size, LARGEST_FILE)
            with self.path.open("rb") as file:
                yield file
        else:
            with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as file:
                check_size(self.name, archive.getinfo(self.member).file_size, LARGEST_FILE)
                yield file


def files_in(path: Path) -> list[InputFile]:
    """The file itself, or the visible files of a zip or of a folder."""
    if not path.exists():
        raise UserError(f"There is no file or folder at {path}.")
    if path.is_dir():
        entries = sorted(entry for entry in path.iterdir() if _is_visible(entry.name))
        if len(entries) == 1 and entries[0].is_dir():
            entries = sorted(entry for entry in entries[0].iterdir() if _is_visible(entry.name))
        found = [InputFile(entry) for entry in entries if entry.is_file()]
    elif path.suffix.lower() == ".zip":
        with refusing_damage(path.name), zipfile.ZipFile(path) as archive:
            check_archive(path.name, archive)
            names = sorted({entry.filename for entry in archive.infolist() if not entry.filename.endswith("/")})
        found = [InputFile(path, name) for name in names if all(map(_is_visible, PurePosixPath(name).parts))]
    else:
        found = [InputFile(path)]
    if not found:
        raise UserError(f"{path.name} holds no files.")
    return found


def check_archive(name: str, archive: zipfile.ZipFile, limit: int | None = None) -> None:
    check_size(f"Unpacked, {name}", sum(entry.file_size for entry in archive.infolist()), limit or LARGEST_UNPACKED)
    for entry in archive.infolist():
        parts = entry.filename.replace("\\", "/").split("/")
        if ".." in parts or not parts[0] or ":" in parts[0]:
            raise UserError(f"{name} is refused: its entry {entry.filename!r} points outside the archive.")
        if entry.flag_bits & 1:
            raise UserError(f"{name} is protected by a password. Unpack it and import the folder.")


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(f"{name} is larger than the limit of {limit / GB:g} GB.")


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        NotImplementedError,
        ValueError,
        OSError,
    ) as error:
        # A damaged offset makes a seek fail. Any other error of the system is about the disk, not the archive.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise UserError(f"{name} is damaged or is not the archive that its name says ({error}).") from error


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX"))
