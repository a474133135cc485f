"""Lifts every extremal solution to a Gaussian one, as in the proof that eMLD ≤ MLD.

The Gaussian equations for Σ = 11ᵀ/ε − Γ/2 extend to ε = 0, where they are the extremal equations
for Γ. So ε is one more parameter to track in; see docs/conjecture-proof.md.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from mldegree.counts import Fibre, Status
from mldegree.deadline import OutOfTime
from mldegree.degree.result import digits, qualified
from mldegree.graphs.covers import Cover
from mldegree.io.graphs import as_graph
from mldegree.models.graphical.fill_in import Block, FillInPoint, FillInSystem
from mldegree.models.graphical.problem import GraphProblem
from mldegree.models.graphical.reduction import pieces
from mldegree.models.graphical.regressions import Entries, Order
from mldegree.models.graphical.start import cover_of
from mldegree.options import MAX_SOLUTIONS, Model, Options
from mldegree.points.cache import keep, recall
from mldegree.precision import working_bits
from mldegree.solver import counting as native
from mldegree.solver.endgame.arb_system import ArbSystem, column, count_distinct
from mldegree.solver.endgame.arrivals import ProvingTracker
from mldegree.solver.programs.elimination import Factorisation
from mldegree.solver.programs.tape import Tape, Value, Values
from mldegree.solver.system import Point, random_complex
from mldegree.solver.workers import SERIAL, Workers

# The sizes of ε that are tried in turn, each in a new random direction.
_EPSILONS = (1, 0.3, 0.01)
# If paths are lost even so, ε is taken so small that Newton's method makes the whole way.
_TINY_EPSILON = 2.0**-200
_ARB_BITS = 1024  # enough for terms up to the fifth power of that ε
_RESULT_BYTES = 2**14  # what the cache charges for one atom, with its key


@dataclass(frozen=True)
class LiftResult:
    """`lifted` of the `extremal` solutions reached distinct, certified Gaussian solutions.

    That proves MLD ≥ `lifted`. `status` is that of the extremal count.
    """

    extremal: int
    lifted: int
    status: Status

    @property
    def all_lifted(self) -> bool:
        return self.lifted == self.extremal

    def __str__(self) -> str:
        return (
            f"{digits(self.lifted)} of {qualified(self.extremal, self.status)} extremal solutions "
            "lift to distinct Gaussian solutions"
        )


def lift(
    graph: Any,
    *,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
    max_solutions: int = MAX_SOLUTIONS,
) -> LiftResult:
    """Track each extremal solution of each atom to a Gaussian one, and certify the ends.

    `graph` and the options are as for `ml_degree`.

    >>> print(lift("cycle:6"))
    26 of 26 extremal solutions lift to distinct Gaussian solutions
    """
    options = Options(seed, False, jobs, time_limit, max_solutions)
    deadline = options.deadline()
    parts = pieces(as_graph(graph), Model.EXTREMAL, max_solutions, keep_model=True)
    results = []
    problems = Counter(p.problem for p in parts if isinstance(p.problem, GraphProblem))
    for problem, times in problems.items():
        # The graphs of a sweep share their atoms. Without a time limit, a result never varies.
        key = "lift", problem, seed, max_solutions
        result = recall(key) or _lift_atom(problem, options.within(deadline))
        if time_limit is None:
            keep(key, result, _RESULT_BYTES)
        results += [result] * times
    complete = all(result.status is Status.COMPLETE for result in results)
    return LiftResult(
        prod(result.extremal for result in results),
        prod(result.lifted for result in results),
        Status.COMPLETE if complete else Status.LOWER_BOUND,
    )


@np.errstate(over="ignore", invalid="ignore")  # a lost path leaves infinities behind
def _lift_atom(problem: GraphProblem, options: Options) -> LiftResult:
    deadline, count, lifted = options.deadline(), native.count(problem, options), 0
    fibre = count.fibre
    if count.value and isinstance(fibre, Fibre):
        rng = np.random.default_rng([options.seed, 2])
        tracker = ProvingTracker(CornerSystem(problem, cover_of(problem, fibre)))
        data = fibre.data[*np.array(problem.edges).T]
        with Workers(options.threads, deadline) as workers, suppress(OutOfTime):
            for size in _EPSILONS:
                if lifted < count.value:
                    source, target = np.append(data, 0), np.append(data, size * random_complex(rng))
                    arrivals = tracker.carry(fibre.solutions, source, target, workers)
                    lifted = max(lifted, int(arrivals.proved.sum()))
            if lifted < count.value:
                lifted = max(lifted, lift_in_arb(problem, fibre, workers))
    return LiftResult(max(count.value, 1), lifted, count.status)


def lift_in_arb(problem: GraphProblem, fibre: Fibre, workers: Workers = SERIAL) -> int:
    """How many solutions are proved to lift to distinct Gaussian ones, for a tiny ε."""
    system = ArbSystem(CornerSystem(problem, cover_of(problem, fibre)))
    tails = np.zeros_like(fibre.solutions) if fibre.tails is None else fibre.tails
    p = column([*fibre.data[*np.array(problem.edges).T].tolist(), _TINY_EPSILON])
    boxes = {}
    with working_bits(_ARB_BITS):
        for row, (high, low) in enumerate(zip(fibre.solutions, tails, strict=True)):
            workers.check_time()
            box = system.enclose(column(high.tolist()) + column(low.tolist()), p)
            if box is not None:
                boxes[row] = box
    return count_distinct(boxes)


class CornerSystem(FillInSystem):
    """The fill-in system of [[−Γ/2, 1], [1ᵀ, −ε]], for tracking only. ε is its last parameter."""

    def __init__(self, problem: GraphProblem, cover: Cover) -> None:
        super().__init__(problem, cover)
        self.parameters += 1

    def at(self, tape: Tape, x: Values, p: Values) -> Point:
        return _CornerPoint(self, tape, x, p)


class _CornerPoint(FillInPoint):
    def __init__(self, system: CornerSystem, tape: Tape, x: Values, p: Values) -> None:
        super().__init__(system, tape, x, p[:-1])
        gamma = system.entries(x, p[:-1])
        self._blocks = [block for block in system.blocks if block.inside]
        self._theta = {b.order: _half_precision(tape, gamma, b.order, p[-1]) for b in self._blocks}

    def precision(self, block: Block, i: int, j: int) -> Value:
        return self._theta[block.order][i, j]

    def residual(self) -> list[Value]:
        return [
            self.tape.sum(times=[(b.weight, self._theta[b.order].get(pair)) for b in self._blocks])
            for pair in self.system.fill
        ]

    def drift(self, direction: Values) -> list[Value]:
        raise NotImplementedError("No path of the lift is followed by its tangent.")


def _half_precision(tape: Tape, gamma: Entries, block: Order, epsilon: Value) -> Entries:
    """Half the inverse of a block of 11ᵀ/ε − Γ/2, in a form that has no pole at ε = 0.

    Regressed on the root k, variable i has the slope 1 − εΓ_ki/2, and twice the residual covariance
    is Γ_ki + Γ_kj − Γ_ij − εΓ_kiΓ_kj/2.
    """
    root, *rest = block
    half = tape.sum(times=[(0.5, epsilon)])
    shrink = [tape.product(half, gamma[root, i]) for i in rest]
    residual = [
        [
            tape.sum(
                minus=[(factor, gamma[root, j])],
                times=[(1, gamma[root, i]), (1, gamma[root, j]), (-1, gamma.get((i, j)))],
            )
            for j in rest
        ]
        for i, factor in zip(rest, shrink, strict=True)
    ]
    slopes = [tape.difference(tape.one, factor) for factor in shrink]
    theta: Entries = {}
    for i, row in zip(rest, Factorisation(tape, residual, len(rest)).inverse(), strict=True):
        theta |= {(i, j): value for j, value in zip(rest, row, strict=True)}
        theta[i, root] = theta[root, i] = tape.sum(minus=zip(row, slopes, strict=True))
    pulls = [(theta[root, i], slope) for i, slope in zip(rest, slopes, strict=True)]
    theta[root, root] = tape.sum(minus=pulls, times=[(1, half)])
    return theta
