"""Keeps users' text plain where Streamlit or Plotly would read it as markup."""

import html
import re

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit turns `:name:` into icons and bare addresses into links after escapes are resolved.
_AFTER_ESCAPES = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\\\.)|(?=\\@)|(?<=[-<>])(?=\\[-=>])")


def plain(text: object) -> str:
    """For all that renders Markdown: labels, captions, headers, messages, help, and options of radios and pills."""
    return _AFTER_ESCAPES.sub("\u2060", _PUNCTUATION.sub(r"\\\1", " ".join(str(text).split())))


def chart_text(text: object) -> str:
    """For Plotly's labels and hover text, which read a subset of HTML."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "%&#123;")
