"""Cypher text as tokens, which is all that the guard needs to tell a keyword from a film's title."""

import re
from typing import NamedTuple

from explorer.errors import UserError

LONGEST_QUERY = 100_000

_TOKEN = re.compile(
    r"""(?P<space>\s+)
    |(?P<comment>//[^\n\r]*|/\*.*?\*/)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<quoted>(?:`[^`]*`)+)
    |(?P<number>(?:0x[0-9a-fA-F]+|0o[0-7]+|[0-9][0-9_]*(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?+)(?!\w))
    |(?P<word>[^\W\d]\w*)
    |(?P<sign>/(?!\*)|[-+*%^=<>~!|&?:;,.$()\[\]{}])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(u)|.)", re.DOTALL)


class CypherError(UserError):
    """A query that cannot be run, and the place in its text that is at fault."""

    def __init__(self, message: str, cypher: str = "", offset: int | None = None) -> None:
        self.offset = offset
        if offset is not None:
            self.line, self.column = cypher.count("\n", 0, offset) + 1, offset - cypher.rfind("\n", 0, offset)
            message = f"Line {self.line}, column {self.column}: {message}"
        super().__init__(message)


class Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def upper(self) -> str:
        """For comparing with keywords and signs. Nothing in quotes equals one."""
        return self.text.upper()

    @property
    def name(self) -> str:
        return self.text[1:-1].replace("``", "`") if self.kind == "quoted" else self.text


EDGE = Token("edge", "", 0)
"""Stands before the first token and after the last."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def tokenize(cypher: str) -> list[Token]:
    """Without spaces and comments. Whatever a database might split differently is refused."""
    if len(cypher) > LONGEST_QUERY:
        raise CypherError(f"A query may have {LONGEST_QUERY:,} characters. Pass long lists as parameters.")
    if re.search("[\ud800-\udfff]", cypher):
        raise CypherError("The query is not valid Unicode text.")
    tokens, place = [], 0
    while place < len(cypher):
        match = _TOKEN.match(cypher, place)
        if match is None:
            unclosed = cypher[place] in "'\"`/"
            problem = "this is never closed" if unclosed else f"unexpected {cypher[place : place + 12].split()[0]}"
            raise CypherError(f"Syntax error: {problem}.", cypher, place)
        if match.lastgroup in ("text", "quoted"):
            _check_escapes(cypher, match)
        if match.lastgroup not in ("space", "comment"):
            tokens.append(Token(str(match.lastgroup), match.group(), place))
        place = match.end()
    return tokens


def rewritten(cypher: str, tokens: list[Token]) -> str:
    """The tokens in their places with blanks between them, so that a database sees only what was checked."""
    pieces, place = [], 0
    for token in tokens:
        pieces += [re.sub(r"[^\n]", " ", cypher[place : token.start]), token.text]
        place = token.end
    return "".join(pieces)


def _check_escapes(cypher: str, quoted: re.Match[str]) -> None:
    """Neo4j resolves \\u0027 before it looks for the closing quote, so an escape could end a string unseen."""
    for escape in _ESCAPE.finditer(quoted.group()):
        if escape[2] or (escape[1] and chr(int(escape[1], 16)) in "'\"`\\"):
            message = "The console is read-only, and takes no \\u escape for a quote or a backslash. Write \\' or \\\\."
            raise CypherError(message, cypher, quoted.start() + escape.start())
