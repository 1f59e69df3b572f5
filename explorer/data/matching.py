"""Names and titles as they are compared across sources, which spell them in their own ways."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TypeVar

Candidate = TypeVar("Candidate")


def comparable(name: str) -> str:
    """Without case, accents, punctuation or a leading English article."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("&", "and"))
    return re.sub(r"^(the|an?) |[\W_]", "", letters) or name


def near_year(year: int | None, candidates: Iterable[tuple[Candidate, int | None]]) -> list[Candidate]:
    """Those of the year, or failing that one year off, as sources disagree on premieres. More than one is a doubt."""
    dated = [(candidate, its_year) for candidate, its_year in candidates if year and its_year]
    within = [[candidate for candidate, its_year in dated if abs(its_year - (year or 0)) <= gap] for gap in (0, 1)]
    return list(dict.fromkeys(within[0] or within[1]))
