"""A user's own Cypher: checked, run within limits, and turned into plain values."""

import json
import math
import re
import threading
import time
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from neo4j.graph import Node, Path, Relationship

from explorer.data.dataset import node_key
from explorer.data.links import Link
from explorer.data.report import Progress
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.graph import dialect, guard
from explorer.graph.client import QueryFailed
from explorer.graph.execution import Answer, Cut, execute
from explorer.graph.opening import Graph, locate, open_graph
from explorer.graph.server import LONGEST_COMMAND_SECONDS
from explorer.graph.tokens import CypherError, Token, rewritten

ROWS, MOST_ROWS = 1000, 1_000_000
SECONDS, MOST_SECONDS = 15, LONGEST_COMMAND_SECONDS - 10

_PLACE = re.compile(r"\(?(?:at )?line (\d+)(?::(\d+) -|, column (\d+)(?: \(offset: \d+\)\))?)")


@dataclass
class Result:
    columns: list[str]
    rows: list[list[Any]] = field(default_factory=list)
    """As in JSON. A node is {labels, properties}, a relationship {type, properties}, a path {nodes, relationships}."""
    cut: Cut | None = None
    notice: str | None = None
    """Says why the result was cut."""
    plan: str | None = None
    seconds: float = 0.0
    labels: dict[str, str] = field(default_factory=dict)
    """Of every node in the rows, by key."""
    links: dict[Link, None] = field(default_factory=dict)


def run(
    info: DatasetInfo,
    cypher: str,
    parameters: dict[str, Any],
    report: Progress,
    *,
    most_rows: int = ROWS,
    seconds: float = SECONDS,
    cancelled: threading.Event | None = None,
) -> Result:
    """Waits for the ratings only if the query could see them."""
    if not (1 <= most_rows <= MOST_ROWS and 0 < seconds <= MOST_SECONDS):
        raise UserError(f"A query may return 1 to {MOST_ROWS:,} rows, and run for up to {MOST_SECONDS} seconds.")
    tokens = guard.checked(cypher)
    if embedded := locate(info).database.embedded:
        dialect.refuse_differences(cypher, tokens)
    graph = open_graph(info, report, ratings=dialect.may_see(tokens, info.ontology.rating_type))
    report("Running the query", None)
    started, text = time.monotonic(), rewritten(cypher, tokens).lstrip()
    try:
        answer = execute(
            graph.database,
            text,
            parameters,
            most_rows=most_rows,
            seconds=seconds,
            cancelled=cancelled,
            check_plan=not embedded,
        )
        graph.confirm()
        columns, rows = _as_neo4j_names_them(answer, dialect.column_names(cypher, tokens), tokens)
        result = Result(columns, cut=answer.cut, plan=answer.plan, seconds=time.monotonic() - started)
        result.rows = [[_plain(value, graph, result) for value in row] for row in rows]
    except QueryFailed as failure:
        raise _located(failure, cypher, tokens, embedded) from None
    except RecursionError:
        raise UserError("The result has lists or maps that are nested too deeply to be read.") from None
    result.notice = {
        "rows": f"The result was cut at {most_rows:,} rows.",
        "time": f"The query was cut at its time limit of {seconds:g} seconds, with {len(rows):,} rows read.",
        "size": f"The result was cut after {len(rows):,} rows, because it is too large. Return less, or smaller lists.",
        "cancelled": f"The query was cancelled, with {len(rows):,} rows read.",
        None: None,
    }[answer.cut]
    return result


def parse_parameters(text: str) -> dict[str, Any]:
    def whole_number(digits: str) -> int:
        if len(digits) > 20 or not -(2**63) <= int(digits) < 2**63:
            raise ValueError("a number is too large")
        return int(digits)

    try:
        parameters = json.loads(text.strip() or "{}", parse_int=whole_number)
        json.dumps(parameters, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise UserError(f'Parameters are JSON, such as {{"title": "Top Gun"}}, but: {error}.') from None
    if not isinstance(parameters, dict):
        raise UserError('Parameters are one JSON object, such as {"title": "Top Gun"}.')
    return parameters


def cell_text(value: Any) -> Any:
    """A value for a table: numbers and text as they are, and anything else as Cypher would write it."""
    return _written(value) if isinstance(value, list | dict) else value


def _written(value: Any) -> str:
    match value:
        case {"labels": list(labels), "properties": dict(properties)} if len(value) == 2:
            return f"({''.join(f':{label}' for label in labels)} {_written(properties)})"
        case {"type": str(type_), "properties": dict(properties)} if len(value) == 2:
            return f"[:{type_} {_written(properties)}]" if properties else f"[:{type_}]"
        case {"nodes": [first, *nodes], "relationships": list(links)} if len(value) == 2 and len(nodes) == len(links):
            return "-".join(map(_written, [first, *(part for step in zip(links, nodes, strict=True) for part in step)]))
        case dict():
            return "{" + ", ".join(f"{name}: {_written(inner)}" for name, inner in value.items()) + "}"
        case list():
            return f"[{', '.join(map(_written, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _as_neo4j_names_them(answer: Answer, names: list[str] | None, tokens: list[Token]) -> tuple[list[str], list[Any]]:
    rows = list(answer.rows)
    if names and len(answer.columns) in (0, len(names)) and set(names) != set(answer.columns):
        return names, rows
    if not names and any(a.upper == "RETURN" and b.text == "*" for a, b in pairwise(tokens)):
        # Neo4j lists the variables in alphabetical order, and whatever follows the star after them.
        has_more = any(a.text == "*" and b.text == "," for a, b in pairwise(tokens))
        names = None if has_more else sorted(answer.columns)
    if names and set(names) == set(answer.columns):
        order = [answer.columns.index(name) for name in names]
        return names, [[row[place] for place in order] for row in rows]
    return answer.columns, rows


def _plain(value: Any, graph: Graph, result: Result) -> Any:
    """Also gathers the nodes and links into the result."""
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else json.dumps(value)
        case Node():
            _gather(value, graph, result)
            return {"labels": sorted(value.labels), "properties": _plain(dict(value), graph, result)}
        case Relationship():
            head, tail = (_gather(end, graph, result) if end is not None else None for end in value.nodes)
            if head and tail:
                rating = value.get("rating")
                result.links[Link(head, value.type, tail, rating if isinstance(rating, int | float) else None)] = None
            return {"type": value.type, "properties": _plain(dict(value), graph, result)}
        case Path():
            parts = {"nodes": list(value.nodes), "relationships": list(value.relationships)}
            return {name: _plain(part, graph, result) for name, part in parts.items()}
        case dict():
            return {name: _plain(value[name], graph, result) for name in sorted(value)}
        case list():
            return [_plain(inner, graph, result) for inner in value]
    # Dates, durations and points.
    return str(value)


def _gather(node: Node, graph: Graph, result: Result) -> str | None:
    """A relationship's end comes without labels unless the query returned that node too."""
    if not node.labels:
        return None
    key = graph.patterns.key_of(node) or node_key(min(node.labels), node.element_id)
    row = graph.index.row_of.get(key)
    result.labels[key] = (
        graph.index.labels[row] if row is not None else str(node.get("name") or node.get("title") or min(node.labels))
    )
    return key


def _located(failure: QueryFailed, cypher: str, tokens: list[Token], embedded: bool) -> UserError:
    """The database's message, with its place counted in the user's own text."""
    if failure.code.endswith(("Forbidden", "AccessMode")):
        return CypherError("The console is read-only, and the database refused this query.")
    message = str(failure).strip().split("\n")[0]
    if "start and end nodes are the same" in message:
        return CypherError("Both ends of a shortestPath are the same node. Add a WHERE that says they differ.")
    offset = None
    if place := _PLACE.search(message):
        # The embedded database counts columns from 0. Neo4j counts from 1, and saw EXPLAIN on a line in front.
        line, column = (int(number) - (not embedded) for number in (place[1], place[2] or place[3]))
        lines = cypher[tokens[0].start :].split("\n")[: line - 1]
        offset = min(tokens[0].start + sum(len(line) + 1 for line in lines) + column, tokens[-1].end)
        message = (message[: place.start()].rstrip() + (":" if place[2] else "") + message[place.end() :]).strip()
    elif variable := re.search(r"Variable '(.+)' not defined", message):
        offset = next((token.start for token in tokens if token.name == variable[1]), None)
    # Both list every word that could have come next, which can be hundreds.
    message = re.sub(r"(?:[:,]? expect(?:ing|ed)\b).{120,}", "", message)
    is_syntax = failure.code.endswith("SyntaxError") and not message.startswith("Syntax error")
    return CypherError(("Syntax error: " if is_syntax else "") + message[:400], cypher, offset)
