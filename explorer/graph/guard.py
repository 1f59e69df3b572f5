"""Refuses, before it is sent, a query that could change data or reach a file or a URL.

It is the first of three defences. Then comes the embedded database's user who can only read, or Neo4j's own plan
of the query. Last, every transaction is in read mode and is rolled back.
"""

import re
from collections.abc import Iterator
from typing import Any

from explorer.graph.tokens import EDGE, CypherError, Token, tokenize, word_set

FIRST_WORDS = word_set("MATCH OPTIONAL WITH UNWIND RETURN CALL EXPLAIN PROFILE SHOW")
REFUSED_CLAUSES = word_set("CREATE MERGE SET DELETE DETACH REMOVE INSERT FOREACH DROP LOAD USE SHOW TERMINATE")
REFUSED_COMMANDS = word_set("""
    ALTER GRANT DENY REVOKE RENAME START STOP ENABLE DEALLOCATE REALLOCATE DRYRUN USING CYPHER
""")
PROCEDURES = word_set("""
    db.labels db.relationshiptypes db.propertykeys db.schema.visualization db.schema.nodetypeproperties
    db.schema.reltypeproperties
""")
_CLOCKS = ("date", "datetime", "localdatetime", "localtime", "time")
FUNCTIONS = word_set("""
    all any exists isempty none single char_length character_length coalesce elementid endnode head id last length
    nullif properties randomuuid size startnode timestamp toboolean tobooleanornull tofloat tofloatornull tointeger
    tointegerornull type valuetype avg collect count max min percentilecont percentiledisc stdev stdevp sum keys
    labels nodes range reduce relationships reverse tail tobooleanlist tofloatlist tointegerlist tostringlist abs
    ceil floor isnan rand round sign e exp log log10 sqrt acos asin atan atan2 cos cot degrees haversin pi radians
    sin tan btrim left lower ltrim normalize replace right rtrim split substring tolower tostring tostringornull
    toupper trim upper shortestpath allshortestpaths duration duration.between duration.indays duration.inmonths
    duration.inseconds datetime.fromepoch datetime.fromepochmillis point point.distance point.withinbbox
    vector.similarity.cosine vector.similarity.euclidean
""") | {clock + part for clock in _CLOCKS for part in ("", ".realtime", ".statement", ".transaction", ".truncate")}
# Keywords that a bracket can follow.
OPERATORS = word_set("""
    match where and or xor not in with return unwind by when then else case distinct skip limit offset contains call
    shortest path paths group groups from
""")


def checked(cypher: str) -> list[Token]:
    """The tokens of a query that only reads."""
    tokens = tokenize(cypher)
    while tokens and tokens[-1].text == ";":
        tokens.pop()
    if not tokens:
        raise CypherError("There is no query to run.")
    for problem, token in _problems(tokens):
        raise CypherError(f"The console is read-only: {problem}.", cypher, token.start)
    if tokens[0].upper not in FIRST_WORDS:
        message = (
            f"Syntax error: a read-only query starts with MATCH, WITH, UNWIND or RETURN, not {tokens[0].text[:40]}."
        )
        raise CypherError(message, cypher, tokens[0].start)
    return tokens


def check_plan(plan: dict[str, Any], query_type: str | None) -> None:
    """Neo4j's own account of what the query would do."""
    operator, details = plan["operatorType"], plan.get("args", {}).get("Details", "")
    calls_unlisted = operator.startswith("ProcedureCall") and re.split(r"[ (]", details)[0].lower() not in PROCEDURES
    if query_type not in ("r", None) or operator.startswith("LoadCSV") or calls_unlisted:
        raise CypherError("The console is read-only, and this query's plan does more than read the graph.")
    for child in plan.get("children", ()):
        check_plan(child, query_type)


def calls(tokens: list[Token]) -> Iterator[tuple[str, int]]:
    """The dotted name, in lower case, and first token of everything that is called."""
    place = 0
    while place < len(tokens):
        first = place
        place += 1
        if tokens[first].kind not in ("word", "quoted"):
            continue
        while at(tokens, place).text == "." and at(tokens, place + 1).kind in ("word", "quoted"):
            place += 2
        after_call = at(tokens, first - 1).upper == "CALL" and not _is_name(tokens, first - 1)
        if after_call or at(tokens, place).text == "(":
            yield "".join(token.name for token in tokens[first:place]).lower(), first


def at(tokens: list[Token], place: int) -> Token:
    return tokens[place] if 0 <= place < len(tokens) else EDGE


def _problems(tokens: list[Token]) -> Iterator[tuple[str, Token]]:
    if tokens[0].upper in REFUSED_COMMANDS:
        yield f"{tokens[0].upper} is not allowed", tokens[0]
    for place, token in enumerate(tokens):
        following = at(tokens, place + 1).upper
        if token.text == ";":
            yield "it runs one query at a time", token
        elif token.upper == "LOAD" and following == "CSV":
            yield "LOAD CSV is not allowed", token
        elif place == 0 and token.upper == "SHOW" and following in ("INDEX", "INDEXES", "CONSTRAINT", "CONSTRAINTS"):
            continue
        elif token.upper in REFUSED_CLAUSES and not _is_name(tokens, place):
            yield f"{token.upper} is not allowed", token
    for name, first in calls(tokens):
        if at(tokens, first - 1).upper == "CALL":
            if name not in PROCEDURES:
                yield f"it does not run the procedure {name[:60]}", tokens[first]
        elif name not in FUNCTIONS and (name not in OPERATORS or tokens[first].kind == "quoted"):
            yield f"it runs only Cypher's own functions, and {name[:60]} is not one", tokens[first]


def _is_name(tokens: list[Token], place: int) -> bool:
    """Whether a word is a property, label, parameter, key or variable here, and so starts no clause."""
    before, after = at(tokens, place - 1).text, at(tokens, place + 1).text
    is_property = before == "." and at(tokens, place - 2).kind != "number"
    return is_property or before in ("$", ":") or after in (":", ",", ")", "]", "}", ".") or (place > 0 and not after)
