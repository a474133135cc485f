"""Chooses one datum for the trace test to move and, for counts, one ratio for it to read.

The slice is then several times smaller than that of a random line. Each choice is checked exactly;
docs/trace-line.md has the reasons.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import combinations

import numpy as np

from mldegree.models.parametric.parametrisation import Parametrisation

# Whether the solutions stay irreducible while the data move in this direction only.
Suffices = Callable[[Mapping[int, int]], bool]
_TRIES = 4
_MOST_COMPARED = 60  # probabilities, of which all pairs are ranked
_NEWTON_STEPS = 30


def probed_ratio(
    model: Parametrisation, suffices: Suffices, rng: np.random.Generator
) -> tuple[int, int] | None:
    """Two probabilities whose ratio tells all solutions apart. Alike ones make few poles."""
    if not model.is_discrete or not _spans_positive_vector(model):
        return None
    uses, compared = model.uses, rng.permutation(len(model.entries))[:_MOST_COMPARED].tolist()

    def likeness(pair: tuple[int, int]) -> float:
        a, b = (uses[k] for k in pair)
        return len(a & b) / max(len(a | b), 1)

    pairs = sorted(combinations(compared, 2), key=likeness, reverse=True)
    return next(((a, b) for a, b in pairs[:_TRIES] if suffices({a: 1, b: -1})), None)


def moving_datum(
    model: Parametrisation,
    ratio: tuple[int, int] | None,
    suffices: Suffices,
    rng: np.random.Generator,
) -> int | None:
    """A count or a variance that has to do with few parameters, and little with the probe."""
    if model.is_discrete:
        probed = set().union(*(model.uses[k] for k in ratio or ()))
        shuffled = rng.permutation(len(model.entries)).tolist()
        data = sorted(shuffled, key=lambda k: (len(model.uses[k] & probed), len(model.uses[k])))
    else:
        in_row: list[set[int]] = [set() for _ in range(model.size)]
        for (i, j), parameters in zip(model.pairs, model.uses, strict=True):
            in_row[i] |= parameters
            in_row[j] |= parameters
        # A variable that most parameters act on gives a slice that is hardly smaller, and harder.
        sparse = [i for i in range(model.size) if 2 * len(in_row[i]) <= model.variables]
        rows = sorted(sparse, key=lambda i: len(in_row[i]))
        data = [1 + model.pairs.index((i, i)) for i in rows]  # after the sample size
    return next((datum for datum in data[:_TRIES] if suffices({datum: 1})), None)


def _spans_positive_vector(model: Parametrisation) -> bool:
    """Whether some combination of the model's vectors is positive, as any real distribution is."""
    if not all(entry.bottom.is_one() for entry in model.entries):
        return False
    columns: dict[frozenset, int] = {}
    rows = [
        {columns.setdefault(frozenset(powers.items()), len(columns)): c for c, powers in top}
        for top, _ in model.terms
    ]
    matrix = np.zeros((len(rows), len(columns)))
    for line, row in zip(matrix, rows, strict=True):
        line[list(row)] = list(row.values())
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    mixture = np.zeros(len(columns))
    for _ in range(_NEWTON_STEPS):  # on Σ exp(−entry), which falls to 0 if there is one
        entries = matrix @ mixture
        if entries.min() > 0:
            break
        weights = np.exp((entries.min() - entries) / 2)
        mixture += np.linalg.lstsq(weights[:, None] * matrix, weights, rcond=None)[0]
    return all(sum(c * Fraction(mixture[k]) for k, c in row.items()) > 0 for row in rows)
