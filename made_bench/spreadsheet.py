"""Keeping users' text from being run as a formula when a CSV file is opened in a spreadsheet."""

import re

FORMULA = re.compile(r"\s*[=+@-].")
_NUMBER = re.compile(r"\s*[-+][.,]?\d[\d.,]*([eE][-+]?\d+)?\s*")


def guarded(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text, 1) else text
