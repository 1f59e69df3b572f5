"""Where a snapshot came from, so that the database behind it can be browsed live. The password is not stored."""

from dataclasses import asdict, dataclass, replace

from explorer.data import workspace
from explorer.data.store import DatasetInfo
from explorer.graph.client import Login

FILE = ".neo4j.json"
"""Hidden, so that a pack of the dataset names no server."""

_passwords: dict[Login, str] = {}


@dataclass(frozen=True)
class Origin:
    base: str
    """The snapshot's version."""
    uri: str
    username: str
    database: str | None
    spellings: dict[str, str]
    numbered: list[str]

    def login(self) -> Login | None:
        """With the password given to this process, or that in the environment if it is for this very server."""
        account = Login(self.uri, self.username, "", self.database)
        if account in _passwords:
            return replace(account, password=_passwords[account])
        named = Login.from_environment()
        same_account = named and (named.uri, named.username) == (self.uri, self.username)
        return replace(account, password=named.password) if named and same_account else None


def remember_password(login: Login) -> None:
    """In memory, until this process ends."""
    _passwords[replace(login, password="")] = login.password


def record(info: DatasetInfo, origin: Origin) -> None:
    workspace.write_json(info.folder / FILE, asdict(origin))


def origin_of(info: DatasetInfo) -> Origin | None:
    try:
        origin = Origin(**workspace.read_json(info.folder / FILE))
    except FileNotFoundError:
        return None
    # The dataset may have been replaced by one from elsewhere.
    return origin if origin.base == info.base else None
