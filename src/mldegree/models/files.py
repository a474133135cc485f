"""Whatever names a model: a graph in any form, a LinearModel, a model file or `generic:m,d`."""

from __future__ import annotations

import json
import os
import re
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mldegree.errors import InputError
from mldegree.io.graphs import as_graph
from mldegree.io.text import FilePath, parse_sheet, read_text

if TYPE_CHECKING:
    import networkx as nx

    from mldegree.models.linear import LinearModel

_GRAPH_SUFFIXES = {".gml", ".graphml", ".g6", ".adjlist", ".edgelist", ".ncol"}
_JSON_KEYS = ("K", "basis", "A")
_WORD = re.compile(r"(?<![\d.])[^\W\d]\w*|(?<=\d)(?![eE][-+]?\d)[^\W\d]\w*")
_LAMBDA = re.compile(r"(l|λ|lambda)_?[\d₀-₉]+", re.IGNORECASE)
_TABLE_WORDS = {"na", "nan", "inf", "true", "false", "yes", "no"}


def as_model(spec: Any) -> nx.Graph | LinearModel:
    """The graph or the linear model that `spec` stands for.

    >>> as_model("generic:4,3")
    LinearModel(generic, m=4, d=3)
    """
    from mldegree.models.linear import LinearModel

    if isinstance(spec, LinearModel):
        return spec
    if isinstance(spec, str) and spec.strip().lower().startswith("generic:"):
        sizes = re.fullmatch(r"\s*(\d{1,9})\s*[,x]\s*(\d{1,9})\s*", spec.partition(":")[2])
        if not sizes:
            raise InputError(f"Write generic:m,d with two whole numbers, not {spec!r}.")
        return LinearModel.generic(int(sizes[1]), int(sizes[2]))
    is_file = isinstance(spec, str | os.PathLike) and os.path.isfile(spec)
    if is_file and Path(spec).suffix.lower() not in _GRAPH_SUFFIXES and (found := _fields(spec)):
        try:
            return _from_fields(found)
        except InputError as error:
            raise type(error)(f"{spec}: {error}") from None
    return as_graph(spec)


def _fields(path: FilePath) -> dict[str, Any] | None:
    """What a model file says, in the keys of its JSON form; None if the file is not a model."""
    text = read_text(path)
    if Path(path).suffix.lower() != ".json" and not text.lstrip().startswith("{"):
        rows = _pattern_rows(parse_sheet(text, str(path)).rows)
        return {"K": rows} if rows else None
    try:
        content = json.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    if isinstance(content, dict):
        return content if any(key in content for key in _JSON_KEYS) else None
    if isinstance(content, list) and content:
        if all(isinstance(entry, dict) and "K" in entry for entry in content):
            if len(content) > 1:
                raise InputError(f"{path} holds {len(content)} models: save one to a file.")
            return content[0]
        if all(isinstance(row, list) and row for row in content):
            rows = _pattern_rows([[str(cell) for cell in row] for row in content])
            return {"K": rows} if rows else None
    return None


def _from_fields(fields: dict[str, Any]) -> LinearModel:
    from mldegree.models.linear import LinearModel

    readers: dict[str, Any] = {
        "K": LinearModel.from_pattern,
        "basis": LinearModel,
        "A": LinearModel.diagonal,
    }
    key, *others = [key for key in _JSON_KEYS if key in fields]
    if others:
        raise InputError(f"it has both {key!r} and {others[0]!r}; keep one.")
    model = readers[key](fields[key])
    for name, actual in (("m", model.size), ("d", model.dimension)):
        if fields.get(name, actual) != actual:
            raise InputError(f"it says {name} = {fields[name]}, but {key} has {name} = {actual}.")
    return model


def _pattern_rows(rows: list[list[str]]) -> list[list[str]] | None:
    """The rows less titles and labels, if they are a pattern and not edges or adjacencies."""
    width = len(rows[-1])
    while len(rows) > max(width, 1) and _is_title(rows[0], width):
        rows = rows[1:]
    labelled = len(rows) == width and (not rows[0][0] or len(rows[0]) == width - 1)
    if labelled and width > 1 and not _LAMBDA.match(rows[0][0]):
        rows = [row[1:] for row in rows[1:]]
    elif len(rows) == width + 1 and _has_lambdas_only(rows[1:]) and not _has_lambdas_only(rows[:1]):
        rows = rows[1:]
    size = len(rows)
    square = all(len(row) == size for row in rows)
    if size != 2 and max(map(len, rows)) <= 2:
        has_sum = any(re.search("[+*]", cell) for row in rows for cell in row)
        return rows if (square or has_sum) and _has_lambdas_only(rows) else None
    # A faulty pattern must fail as a pattern, and not pass as an adjacency list.
    if _has_lambdas_only(rows) and _words([row[1:] for row in rows[1:]]):
        return rows
    if not (square and all(_words([[rows[i][i]]]) for i in range(size))):
        return None
    # Two rows of two plain names are two edges.
    has_formula = any(cell == "0" or re.search("[+*]", cell) for row in rows for cell in row)
    return rows if size > 2 or has_formula or rows[0] == rows[1][::-1] else None


def _is_title(row: list[str], width: int) -> bool:
    cells = list(filter(None, row))
    return not _has_lambdas_only([row]) and (len(cells) == 1 or len(row) not in (width, width - 1))


def _words(rows: list[list[str]]) -> set[str]:
    words = {word.lower() for row in rows for cell in row for word in _WORD.findall(cell)}
    return words - _TABLE_WORDS


def _has_lambdas_only(rows: list[list[str]]) -> bool:
    words = _words(rows)
    return bool(words) and all(map(_LAMBDA.fullmatch, words))
