"""Finding a node by what people type: any case, no accents, a typo, or "Matrix, The"."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA

from explorer.data.dataset import Dataset, node_key, split_key
from explorer.data.links import link_index, per_dataset
from explorer.errors import UserError

LONGEST_QUERY = 200
MOST_WORDS = 12
LISTED = 5
_ARTICLES = "the|a|an|la|le|les|el|los|las|il|der|die|das"
# Letters that Unicode does not take apart into a base and an accent.
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ß": "ss", "æ": "ae", "œ": "oe", "ı": "i", "&": " and "}


class Match(NamedTuple):
    key: str
    label: str
    """The name, with its year if it has one."""
    detail: str
    """What it is, and what it is best known for, to tell namesakes apart."""


def search(dataset: Dataset, text: str, kinds: Collection[str] | None = None, limit: int = 10) -> list[Match]:
    """The best matches among nodes with these labels: whole names, then beginnings of words, then near misses."""
    index, links = _name_index(dataset), link_index(dataset)
    ranks = index.ranks(text[:LONGEST_QUERY], index.allowed(kinds), limit)
    rows = np.flatnonzero(np.isfinite(ranks))
    best = rows[np.lexsort((-links.popularity[rows], index.is_user[rows], ranks[rows]))[:limit]]
    return [describe(dataset, key) for key in links.keys[best]]


def resolve(dataset: Dataset, text: str, kinds: Collection[str] | None = None) -> str:
    """The key of the one node that `text` names: a key such as `Movie:1101`, else a name, else an id."""
    index, links = _name_index(dataset), link_index(dataset)
    text = text.strip()
    labels = [kind.label for kind in dataset.ontology.kinds if kinds is None or kind.label in kinds]
    if text in links.row_of and split_key(text)[0] in labels:
        return text
    keys = list(links.keys[index.named(text) & index.allowed(kinds)])
    # "Alien³" and "Alien3", or "The Kid" and "Kid", fold to one name, so the spelling as typed decides first.
    as_typed = [key for key in keys if text.casefold() == dataset.nodes["name"].iloc[links.row_of[key]].casefold()]
    keys = as_typed or keys or [key for label in labels if (key := node_key(label, text)) in links.row_of]
    if len(keys) == 1:
        return keys[0]
    shown = text[:LONGEST_QUERY]
    if keys:
        keys.sort(key=lambda key: -links.measure(links.popularity, key))
        matches = [describe(dataset, key) for key in keys[: 2 * LISTED]]
        choices = "; ".join(f"{match.key} is {match.label}, {match.detail}" for match in matches)
        raise UserError(f'"{shown}" is ambiguous, with {len(keys)} matches. Name one by its key: {choices}.')
    noun = dataset.ontology.kind(labels[0]).noun if len(labels) == 1 else "name or id"
    close = "; ".join(dict.fromkeys(match.label for match in search(dataset, text, kinds, LISTED)))
    raise UserError(f'Unknown {noun} "{shown}".' + (f" Did you mean: {close}?" if close else ""))


def describe(dataset: Dataset, key: str) -> Match:
    links = link_index(dataset)
    kind = dataset.ontology.kind(split_key(key)[0])
    row, detail = links.row_of[key], kind.noun
    if kind == dataset.ontology.item or kind == dataset.ontology.user:
        if count := links.rating_count[row]:
            detail += f", {count:,} rating{'s' * int(count != 1)}"
    elif 0 < links.degree[row] <= 200:
        neighbours = [links.row_of[link.far_end(key)] for link in links.facts_of(key)]
        detail += f", {links.labels[max(neighbours, key=links.popularity.__getitem__)]}"
    return Match(key, links.labels[row], detail)


def fold(names: pa.Array) -> pa.Array:
    """Lower case without accents, punctuation or a leading or trailing article."""
    text = pc.utf8_lower(pc.utf8_normalize(names, "NFKD"))
    for letter, spelled in _LETTERS.items():
        text = pc.replace_substring(text, letter, spelled)
    for pattern, replacement in (
        (rf", *(?:{_ARTICLES}|l['’])( *\(?\d{{4}}\)?)? *$", r"\1"),
        (r"[\p{Mn}'’.]", ""),
        (r"[^\pL\pN\pM]+", " "),
        (rf"^ *(?:{_ARTICLES}) +(\S)", r"\1"),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    text = pc.utf8_trim_whitespace(text)
    # A name of punctuation alone stays as it is.
    return pc.if_else(pc.equal(text, ""), pc.utf8_trim_whitespace(names), text)


def _folded(text: str) -> str:
    return str(fold(pa.array([text.encode(errors="replace").decode()], pa.large_string()))[0])


class _NameIndex:
    def __init__(self, dataset: Dataset) -> None:
        nodes = dataset.nodes
        # There is an entry for each node, and then one for each item's other title.
        others = dataset.items.get("other_title", pd.Series(dtype="str")).dropna()
        self._node_count, self._other_rows = len(nodes), others.index.to_numpy(int)
        self._names, self._labels = (
            fold(pa.array([*nodes[column].to_numpy(object), *others], pa.large_string()))
            for column in ("name", "label")
        )
        self._lengths = pc.utf8_length(self._names).to_numpy()
        self._kind_codes, self._kinds = nodes["kind"].factorize()
        self.is_user = self.allowed([dataset.ontology.user.label])

        words = pc.utf8_split_whitespace(self._labels)
        occurrences = pc.dictionary_encode(words.flatten())
        self._vocabulary = occurrences.dictionary
        self._spellings = self._vocabulary.to_pylist()
        self._word_codes = occurrences.indices.to_numpy()
        self._word_rows = pc.list_parent_indices(words).to_numpy()

    def allowed(self, kinds: Collection[str] | None) -> np.ndarray:
        return np.array([kinds is None or kind in kinds for kind in self._kinds], bool)[self._kind_codes]

    def named(self, text: str) -> np.ndarray:
        return self._by_node(~self._equal_to(_folded(text))) == 0

    def _by_node(self, ranks: np.ndarray) -> np.ndarray:
        best = ranks[: self._node_count].copy()
        best[self._other_rows] = np.minimum(best[self._other_rows], ranks[self._node_count :])
        return best

    def _equal_to(self, folded: str) -> np.ndarray:
        return _mask(pc.or_(pc.equal(self._names, folded), pc.equal(self._labels, folded)))

    def ranks(self, text: str, allowed: np.ndarray, wanted: int) -> np.ndarray:
        """Lower is better, and infinite is no match."""
        folded = _folded(text)
        words = folded.split()[:MOST_WORDS]
        allowed = np.concatenate([allowed, allowed[self._other_rows]])
        ranks = np.full(len(allowed), np.inf)
        if not words:
            return self._by_node(ranks)
        begun = [_mask(pc.starts_with(self._vocabulary, word)) for word in words]
        ranks[self._holding_all(begun) & allowed] = 1
        ranks[self._equal_to(folded) & allowed] = 0
        if np.isfinite(ranks).sum() < wanted:
            near = [starts | self._near(word) for word, starts in zip(words, begun, strict=True)]
            rows = np.flatnonzero(self._holding_all(near) & allowed & np.isinf(ranks))
            edits = process.cdist([folded], self._names.take(rows).to_pylist(), scorer=OSA.distance)[0]
            ranks[rows] = 2 + np.minimum(edits, 3)
        if np.isinf(ranks).all():
            # A space too many or too few, or a slip in a short word.
            most = max(1, min(4, len(folded) // 4))
            rows = np.flatnonzero(allowed & (abs(self._lengths - len(folded)) <= most))
            names = self._names.take(rows).to_pylist()
            edits = process.cdist([folded], names, scorer=OSA.distance, score_cutoff=most)[0]
            ranks[rows[edits <= most]] = edits[edits <= most]
        return self._by_node(ranks)

    def _near(self, word: str) -> np.ndarray:
        if len(word) < 4 or word.isdigit():
            return np.zeros(len(self._spellings), bool)
        most = 1 if len(word) < 7 else 2
        return process.cdist([word], self._spellings, scorer=OSA.distance, score_cutoff=most)[0] <= most

    def _holding_all(self, alternatives: list[np.ndarray]) -> np.ndarray:
        """The names that hold one word from each of these sets of the vocabulary."""
        holding = np.ones(len(self._names), bool)
        for words in alternatives:
            holding &= np.bincount(self._word_rows[words[self._word_codes]], minlength=len(holding)) > 0
        return holding


@per_dataset
def _name_index(dataset: Dataset) -> _NameIndex:
    return _NameIndex(dataset)


def _mask(array: pa.Array) -> np.ndarray:
    return array.to_numpy(zero_copy_only=False)
