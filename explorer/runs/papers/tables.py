"""The paper's tables and figures: what it printed, and the experiment that stands beside each number."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from explorer.errors import UserError
from explorer.runs.comparison import GRAPH_MODES
from explorer.runs.papers.experiment import Experiment
from models.registry import MODELS
from models.settings import suggest

CURVE_EPOCHS = (5, 10, 20, 30, 40, 60, 80, 100, 150, 200)
_WAYS: dict[Any, str] = {"together": "inverses together", "apart": "inverses apart"}
_TABLE_2 = {"transe": (229.21078, 0.81862), "transe-improved": (189.50092, 0.86336)}
_TABLE_4 = {
    20: (0.04735185, 0.04632617),
    40: (0.04807176, 0.04506615),
    60: (0.04802097, 0.04605486),
    80: (0.04767749, 0.04557344),
    100: (0.04781234, 0.04514578),
    120: (0.047412, 0.04507794),
}
_TABLE_5 = {"kg-bpr": 0.0481, "bpr": 0.045, "nmf": 0.0439, "svd": 0.0295}
_TABLE_6 = {
    3: (0.19, 0.09078, 0.12286),
    4: (0.191, 0.09207, 0.12425),
    5: (0.196, 0.09474, 0.12774),
    6: (0.204, 0.10167, 0.13571),
    7: (0.213, 0.10204, 0.13798),
    8: (0.208, 0.10094, 0.13592),
    9: (0.197, 0.09497, 0.12816),
}
_TABLE_7 = {10: _TABLE_6[7], 50: (0.13674, 0.25318, 0.17757), 100: (0.0908, 0.46635, 0.152)}
_TABLE_8 = {"kg-nn": 0.213, "mlp": 0.116, "nmf": 0.115, "svd": 0.0469, "item-knn": 0.0232}
_LISTS = ["Precision", "Recall", "F1"]


@dataclass(frozen=True)
class Cell:
    experiment: Experiment
    metric: str
    paper: float | None = None


@dataclass(frozen=True)
class Table:
    name: str
    """`table-2`, `figure-11` or `graph`."""
    title: str
    about: str
    rows_are: str
    columns: Sequence[str]
    rows: dict[str, list[Cell]]
    measure: str = ""
    """For a figure, what its vertical axis shows."""


def tables(quick: bool = False, names: Sequence[str] = ()) -> list[Table]:
    """The named ones, or all with the most telling first. A bare number will do as a name."""
    known = {table.name: table for table in _Plan(quick).all()}
    numbered = {name.rpartition("-")[2]: name for name in known}
    wanted = dict.fromkeys(numbered.get(name, name.lower()) for name in names)
    if unknown := [name for name in wanted if name not in known]:
        raise UserError(f"Unknown table '{unknown[0]}'. {suggest('', known)}")
    return [known[name] for name in wanted or known]


class _Plan:
    def __init__(self, quick: bool) -> None:
        self.quick = quick
        self.default = partial(Experiment.of, quick=quick)
        self.popular = self.default("popular", "paper")

    def all(self) -> list[Table]:
        return [
            self.ranking("5", "MAP@100", _TABLE_5),
            self.ranking("8", "Precision@10", _TABLE_8),
            self.list_lengths(),
            self.link_prediction(),
            self.convergence(),
            self.graph_controls(),
            self.factor_sizes(),
            self.depths(),
            self.embedding_sizes("11", "Raw mean rank", "raw_mean_rank", _TABLE_2["transe"][0]),
            self.embedding_sizes("12", "Raw Hits@10", "raw_hits@10", _TABLE_2["transe"][1]),
        ]

    def paper(self, model: str, data: Any = "paper", **values: Any) -> Experiment:
        curve = model in ("bpr", "kg-bpr") and values in ({}, {"dim": 40})
        return Experiment.of(model, data, self.quick, curve, preset="paper", **values)

    def some(self, values: Sequence[int], best: int) -> Sequence[int]:
        """Quick mode tries the two ends and the paper's best."""
        return sorted({values[0], best, values[-1]}) if self.quick else values

    def ranking(self, number: str, measure: str, printed: dict[str, float]) -> Table:
        metric, first = measure.lower(), next(iter(printed))
        rows = {MODELS[model].title: [Cell(self.paper(model), metric, value)] for model, value in printed.items()}
        rows["Popular"] = [Cell(self.popular, metric)]
        rows[f"{MODELS[first].title}, shuffled graph"] = [Cell(self.paper(first, graph="shuffled"), metric)]
        rows[f"{MODELS[first].title}, our defaults"] = [Cell(self.default(first, "paper"), metric)]
        title = f"Table {number}: {MODELS[first].title} and other models"
        about = "Each model as the paper sets it up, on a 70/30 split. The second is the first without the graph."
        return Table(f"table-{number}", title, about, "Model", [measure], rows)

    def link_prediction(self) -> Table:
        rows = {}
        for way, label in _WAYS.items():
            for model, (rank, hits) in _TABLE_2.items():
                run = self.paper(model, way)
                rows[f"{MODELS[model].title}, {label}"] = [
                    Cell(run, "raw_mean_rank", rank),
                    Cell(run, "raw_hits@10", hits),
                ]
            ours = self.default("transe", way)
            rows[f"TransE, our defaults, {label}"] = [Cell(ours, "raw_mean_rank"), Cell(ours, "raw_hits@10")]
        about = (
            "The paper states every fact in both directions and does not say how it split them. "
            "Split apart, most test facts were seen backwards in training."
        )
        return Table("table-2", "Table 2: link prediction", about, "Model", ["Raw mean rank", "Raw Hits@10"], rows)

    def embedding_sizes(self, number: str, measure: str, metric: str, at_120: float) -> Table:
        rows = {
            str(dim): [Cell(self.paper("transe", "apart", dim=dim), metric, at_120 if dim == 120 else None)]
            for dim in self.some((20, 50, 80, 120, 150, 200), 120)
        }
        about = "With inverses split apart. In the paper, 120 is best, and more is worse again."
        title = f"Figure {number}: TransE by dimension"
        return Table(f"figure-{number}", title, about, "Dimension", [measure], rows, measure)

    def factor_sizes(self) -> Table:
        rows = {
            str(dim): [
                Cell(self.paper(model, dim=dim), "map@100", value)
                for model, value in zip(("kg-bpr", "bpr"), _TABLE_4[dim], strict=True)
            ]
            for dim in self.some(list(_TABLE_4), 40)
        }
        about = "MAP@100. In the paper, KG-BPR is ahead at every dimension, and best at 40."
        return Table("table-4", "Table 4: KG-BPR and BPR by dimension", about, "Dimension", ["KG-BPR", "BPR"], rows)

    def convergence(self) -> Table:
        runs = [self.paper("kg-bpr"), self.paper("bpr")]
        epochs = [epoch for epoch in CURVE_EPOCHS if epoch <= runs[0].settings["epochs"]]
        rows = {str(epoch): [Cell(run, f"map@100 after {epoch}") for run in runs] for epoch in epochs}
        about = "In the paper, KG-BPR levels off after about 40 epochs and BPR after about 150."
        return Table(
            "figure-15", "Figure 15: KG-BPR and BPR by epoch", about, "Epoch", ["KG-BPR", "BPR"], rows, "MAP@100"
        )

    def depths(self) -> Table:
        rows = {
            str(layers): _list_cells(self.paper("kg-nn", layers=layers), 10, _TABLE_6[layers])
            for layers in self.some(list(_TABLE_6), 7)
        }
        about = "Lists of 10. In the paper, 7 layers are best."
        return Table("table-6", "Table 6: KG-NN by depth", about, "Layers", _LISTS, rows)

    def list_lengths(self) -> Table:
        rows = {f"KG-NN, {k}": _list_cells(self.paper("kg-nn"), k, printed) for k, printed in _TABLE_7.items()}
        for label, run in (("KG-NN, our defaults", self.default("kg-nn", "paper")), ("Popular", self.popular)):
            rows |= {f"{label}, {k}": _list_cells(run, k) for k in _TABLE_7}
        about = "The paper's KG-NN trains on ratings alone. Ours, by default, also trains against unrated items."
        return Table("table-7", "Table 7: KG-NN by list length", about, "Model and length", _LISTS, rows)

    def graph_controls(self) -> Table:
        protocols: dict[Any, str] = {"random": "rated items", "cold-items": "unrated items"}
        rows = {
            f"{model.title}, {label}": [
                Cell(self.default(name, protocol, graph=mode), "ndcg@10") for mode in GRAPH_MODES
            ]
            for name, model in sorted(MODELS.items(), key=lambda entry: entry[1].family == "neural")
            if "graph" in model.settings.model_fields
            for protocol, label in protocols.items()
        }
        about = "NDCG@10 with our defaults. Genres and years stay true in all three. The paper has no such control."
        columns = ["Real graph", "Shuffled graph", "No graph"]
        return Table("graph", "Real, shuffled and no graph", about, "Model", columns, rows)


def _list_cells(run: Experiment, k: int, printed: Sequence[float | None] = (None, None, None)) -> list[Cell]:
    names = ("precision", "recall", "pooled_f1")
    return [Cell(run, f"{name}@{k}", value) for name, value in zip(names, printed, strict=True)]
