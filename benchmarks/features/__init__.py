"""Every feature through the pages, the command and Python, on three sizes of data."""

from typing import Any

TRAINED = ("transe", "kg-bpr", "d-kgr")
Figures = dict[str, Any]
