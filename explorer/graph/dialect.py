"""What the console reads off a query's tokens, chiefly where the embedded database and Neo4j differ."""

from collections.abc import Iterator

from explorer.graph.guard import at, calls
from explorer.graph.tokens import CypherError, Token

_CLAUSES = ("MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL", "UNION", "ORDER", "SKIP", "OFFSET", "LIMIT")


def refuse_differences(cypher: str, tokens: list[Token]) -> None:
    """Refuses what the embedded database would answer wrongly without saying so."""
    for name, first in calls(tokens):
        if name == "db.propertykeys" or name.startswith("db.schema."):
            message = "The embedded database does not answer this as Neo4j does. The Cypher page lists the schema."
            raise CypherError(message, cypher, tokens[first].start)
        if name in ("shortestpath", "allshortestpaths") and (condition := _condition_on_path(tokens, first)):
            message = (
                "The embedded database would test this after finding the shortest path, and miss the longer one that "
                "Neo4j finds. Exclude nodes on the Paths page, or filter afterwards on purpose with WITH … WHERE."
            )
            raise CypherError(message, cypher, condition.start)


def column_names(cypher: str, tokens: list[Token]) -> list[str] | None:
    """The columns of the last RETURN as Neo4j names them. The embedded database names none for an empty result."""
    outer = list(_outermost(tokens, 0))
    returns = [place for place in outer if _is_keyword(tokens, place, "RETURN")]
    if not returns:
        return None
    start = returns[-1] + 1 + (at(tokens, returns[-1] + 1).upper == "DISTINCT")
    end = _clause_end(tokens, start)
    commas = [place for place in outer if start < place < end and tokens[place].text == ","]
    names = []
    for first, after in zip([start, *(comma + 1 for comma in commas)], [*commas, end], strict=True):
        item = tokens[first:after]
        if not item or item[0].text == "*":
            return None
        if len(item) == 1 or at(item, len(item) - 2).upper == "AS":
            names.append(item[-1].name)
        elif item[1].text == "{" and item[-1].text == "}" and item[0].upper not in ("COUNT", "COLLECT", "EXISTS"):
            names.append(item[0].name)
        else:
            names.append(cypher[item[0].start : item[-1].end])
    return names


def may_see(tokens: list[Token], type_: str) -> bool:
    """Whether relationships of this type could change the answer: it is named, or a pattern takes any type."""
    for place, token in enumerate(tokens):
        following = at(tokens, place + 1).text
        if token.name == type_ or token.name.lower() == "db" or (token.text, following) == ("-", "-"):
            return True
        if (token.text, following) == ("-", "["):
            inside = [tokens[inner].text for inner in _outermost(tokens, place + 2)]
            if ":" not in inside or {"!", "%", "$"} & set(inside):
                return True
    return False


def _condition_on_path(tokens: list[Token], function: int) -> Token | None:
    """The token at which the MATCH around a shortestPath puts a condition on the path or its relationships."""
    variables = {at(tokens, function - 2).name} if at(tokens, function - 1).text == "=" else set()
    for place in _outermost(tokens, function + 2):
        if tokens[place].text == "[":
            inside = [tokens[inner] for inner in _outermost(tokens, place + 1)]
            if inline := next((token for token in inside if token.upper in ("{", "WHERE")), None):
                return inline
            variables |= {token.name for token in inside[:1] if token.kind in ("word", "quoted")}
    end = _clause_end(tokens, function)
    uses = (place for place in range(function, end) if tokens[place].name in variables and tokens[place].kind != "sign")
    where = next((place for place in _outermost(tokens, function) if _is_keyword(tokens, place, "WHERE")), end)
    return next((tokens[place] for place in uses if place > where and at(tokens, place - 1).text != "."), None)


def _clause_end(tokens: list[Token], start: int) -> int:
    last = start - 1
    for last in _outermost(tokens, start):
        if last > start and _is_keyword(tokens, last, *_CLAUSES):
            return last
    return last + 1


def _is_keyword(tokens: list[Token], place: int, *words: str) -> bool:
    before = at(tokens, place - 1).upper
    return tokens[place].upper in words and before not in (".", "$", ":", ",", "AS", "STARTS", "ENDS", "BY")


def _outermost(tokens: list[Token], start: int) -> Iterator[int]:
    """The places from `start` to the bracket that closes round it, leaving out what is inside further brackets."""
    depth = 0
    for place in range(start, len(tokens)):
        depth -= tokens[place].text in (")", "]", "}")
        if depth < 0:
            return
        if depth == 0:
            yield place
        depth += tokens[place].text in ("(", "[", "{")
