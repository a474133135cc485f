"""Counts the solutions exactly, modulo a large random prime. No size of a constant matters here.

Take one solution, and move the data along a line t₀ + s·v. Newton's method lifts the solution to a
power series in s. The curve of solutions is irreducible, so that one branch knows them all: the
probe ℓ(s) is an algebraic function whose degree is the number of solutions N. Hence the powers
1, ℓ, …, ℓ^b have rank N over the rational functions in s, once b ≥ N. Their relations are found
by the order basis algorithm of Beckermann and Labahn (1994).

A relation has a coefficient for each pair of a solution and a slice point, and as many terms of the
series are needed. So this suits small counts only. Like a Gröbner basis modulo a prime, it errs
only if the prime or the random data are unlucky, which has a chance of about 10⁻¹².
"""

import numpy as np
from flint import nmod_poly

from mldegree.solver.programs.modular import ModularProgram, random_prime, random_solution
from mldegree.solver.programs.tape import Tape
from mldegree.solver.system import System
from mldegree.solver.workers import Workers

# Further terms on which a relation must vanish. Each is zero by accident once in 2⁶⁰ times.
_SPARE_TERMS = 8
# How much more room to make, in both degrees, when no relation was found.
_GROWTH = 1.25


def exact_count(
    system: System,
    solutions: int,
    slice_points: int,
    most_terms: int,
    rng: np.random.Generator,
    workers: Workers,
) -> int | None:
    """The number of solutions, or None if it needs more than `most_terms` terms of the series.

    `solutions` and `slice_points` are how many are known, and say only where to begin. The
    system's equations must be affine in its data.
    """
    branch = None
    slice_points = max(slice_points, solutions)
    while (terms := _terms_needed(solutions, slice_points)) <= most_terms:
        branch = branch or _Branch(system, rng, workers)
        relations = _count_relations(branch.probe(terms), solutions, terms, workers)
        if relations:
            return solutions + 1 - relations
        solutions = int(_GROWTH * solutions) + 2
        slice_points = int(_GROWTH * slice_points) + 2
    return None


def _terms_needed(solutions: int, slice_points: int) -> int:
    return (solutions + 1) * (slice_points + 3) + _SPARE_TERMS


def _count_relations(probe: nmod_poly, degree: int, terms: int, workers: Workers) -> int:
    """How many independent relations 1, ℓ, …, ℓ^degree have; 0 unless these terms show them all.

    Each row is what a combination of the powers leaves over, and `degrees` has its degree in s.
    Every step cancels one more term of all rows. A relation is a row with nothing to cancel.
    """
    rows = [probe**0]
    for _ in range(degree):
        rows.append(rows[-1].mul_low(probe, terms))
    degrees, relations, steady_steps = [0] * len(rows), 0, 0
    for order in range(terms):
        workers.check_time()
        live = [i for i, row in enumerate(rows) if row[order]]
        steady_steps = steady_steps + 1 if len(rows) - len(live) == relations else 0
        relations = len(rows) - len(live)
        # All relations have the same degree in s, so they show within one round of the rows.
        if relations and steady_steps >= len(rows) + _SPARE_TERMS:
            return relations
        if live:
            pivot = min(live, key=degrees.__getitem__)
            row, inverse = rows[pivot], 1 / rows[pivot][order]
            for i in live:
                rows[i] -= row * (rows[i][order] * inverse)
            rows[pivot] = row.truncate(terms - 1).left_shift(1)
            degrees[pivot] += 1
    return 0


class _Branch:
    """One solution over a random line of data, as a power series that grows on demand."""

    def __init__(self, system: System, rng: np.random.Generator, workers: Workers) -> None:
        self._rng, self._prime = rng, random_prime(rng)
        tape = Tape(system.unknowns, system.parameters, system.unknowns + system.features)
        x, p, more = tape.groups
        right_side, weights = more[: system.unknowns], more[system.unknowns :]
        if system.probed:
            weights = [weight if k in system.probed else None for k, weight in enumerate(weights)]
        point = system.at(tape, x, p)
        outputs = point.residual(), system.factorise(tape, point).solve(right_side)
        self._residual, self._solve, self._probe = (
            ModularProgram(tape, values, self._prime, workers)
            for values in (*outputs, [point.probe(weights)])
        )
        self._weights, self._terms = self._random(system.features), 1
        self._x, self._data = self._start(system)
        for i, rate in zip(system.moving, self._random(len(system.moving)), strict=True):
            self._data[i] += rate.left_shift(1)

    def probe(self, terms: int) -> nmod_poly:
        self._lift(terms)
        return self._probe.run_on_series(self._inputs(self._data, self._x), terms)[0]

    def _lift(self, terms: int) -> None:
        if terms > 2 * self._terms:
            self._lift((terms + 1) // 2)
        known = self._terms
        if terms > known:
            residual = self._residual.run_on_series(self._inputs(self._data, self._x), terms)
            excess = [value.right_shift(known) for value in residual]
            step = self._solve.run_on_series(self._inputs(self._data, excess), terms - known)
            self._x = [x - dx.left_shift(known) for x, dx in zip(self._x, step, strict=True)]
            self._terms = terms

    def _inputs(self, data: list[nmod_poly], right_side: list[nmod_poly]) -> list[nmod_poly]:
        return [*self._x, *data, *right_side, *self._weights]

    def _start(self, system: System) -> list[list[nmod_poly]]:
        tape = Tape(system.unknowns, system.parameters)
        residual = ModularProgram(tape, system.at(tape, *tape.groups).residual(), self._prime)
        solution = random_solution(residual, system.unknowns, system.parameters, self._rng)
        if solution is None:
            raise ZeroDivisionError
        return [[nmod_poly([number], self._prime) for number in part] for part in solution]

    def _random(self, count: int) -> list[nmod_poly]:
        numbers = self._rng.integers(1, self._prime, count).tolist()
        return [nmod_poly([number], self._prime) for number in numbers]
