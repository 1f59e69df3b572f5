"""What the readers gather, before the validator turns it into a dataset."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from explorer.data.dataset import Dataset
from explorer.data.ontology import Kind, Ontology, Relation
from explorer.data.report import Report
from explorer.data.tables import Table
from explorer.data.values import DateOrder, Decimal
from explorer.errors import UserError

MOST_SKIPPED = 0.2
"""A table with a larger share of unreadable rows is more likely misread than untidy."""


@dataclass
class Draft:
    """Each table has the columns of the dataset's frame of that name, with plain ids in ratings."""

    ontology: Ontology
    items: list[Table] = field(default_factory=list)
    users: list[Table] = field(default_factory=list)
    entities: list[Table] = field(default_factory=list)
    facts: list[Table] = field(default_factory=list)
    ratings: list[Table] = field(default_factory=list)
    liked_from: float | None = None
    """None lets it follow from the scale."""
    decimal: Decimal | None = None
    dates: DateOrder | None = None
    columns_confirmed: bool = False
    """Whether the user chose the columns of the ratings, which settles the doubt that they are swapped."""
    existing: Dataset | None = None
    """The version that this draft adds to."""
    report: Report = field(default_factory=Report)

    def declare(self, relation: Relation | None, *kinds: Kind) -> None:
        """Adds to the ontology whichever of these it lacks."""
        known = self.ontology
        others = {kind.label: kind for kind in kinds if kind.label not in {other.label for other in known.kinds}}
        relations = (relation,) if relation and relation.type not in {other.type for other in known.relations} else ()
        self.ontology = known.model_copy(
            update={"others": (*known.others, *others.values()), "relations": (*known.relations, *relations)}
        )

    def known_items(self) -> pd.DataFrame:
        """id, name and year of every item so far, whether it is listed or only rated, and any further properties."""
        frames = [table.rows for table in self.items]
        frames += [pd.DataFrame({"id": table.rows["item"].unique()}) for table in self.ratings]
        if self.existing:
            frames.insert(0, self.existing.items)
        empty = pd.DataFrame(columns=["id", "name", "year"]).astype({"id": "str", "name": "str", "year": "Int64"})
        return pd.concat([empty, *frames]).groupby("id", sort=False, as_index=False).first()

    def skip(self, table: Table, bad: pd.Series | np.ndarray, reason: str, column: str | None = None) -> Table:
        """Leaves out unreadable rows and reports them, or refuses the file if it has too many."""
        if not bad.any():
            return table
        first = table.rows[bad].iloc[:1]
        if table.strict or bad.sum() > max(1, MOST_SKIPPED * len(bad)) or bad.all():
            value = f" (“{str(first[column].iloc[0])[:40]}”)" if column else ""
            more = f" The same goes for {bad.sum() - 1:,} more of its {len(bad):,} rows." if bad.sum() > 1 else ""
            raise UserError(f"{table.file}, line {first.index[0]}: {reason}{value}.{more}")
        self.report.add("skipped", table.file, reason, table.rows.index[bad])
        return table.with_rows(table.rows[~bad])
