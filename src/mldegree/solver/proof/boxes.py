"""Proves that a small box holds exactly one solution, by Krawczyk's test.

For a centre x, a box X = x + W and any matrix Y, let K = x − Y F(x) + (I − Y J(X)) W. If K lies
inside X, then X holds exactly one zero of F, and J is invertible on X (Krawczyk 1969; Rump 1983).
Every division on the way is by a ball that excludes zero, so no block determinant vanishes on X.

The test is recorded once. It runs in compiled balls, and in Arb for the points that need more.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from mldegree.solver.kernels.balls import QUAD_DOUBLE, SIX_DOUBLES, TRIPLE_DOUBLE
from mldegree.solver.kernels.interpreter import Program
from mldegree.solver.programs.arb import ArbProgram, exact_sum
from mldegree.solver.programs.elimination import Factorisation, Matrix
from mldegree.solver.programs.evaluation import Balls, enclose_outputs
from mldegree.solver.programs.tape import Tape, Value, Values
from mldegree.solver.system import Family
from mldegree.solver.workers import SERIAL, Workers

Solve = Callable[[Values], list[Value]]
# Further values to enclose over each box, from the equations there, a solver for their Jacobian,
# the box itself and the inputs that all points share.
Extras = Callable[[Tape, Any, Solve, Values, Values], list[Value]]

# No box is wider than this, relative to 1 + |x|, so its centre is right as a double.
WIDEST = 2.0**-50
_EIGHT_DOUBLES = (0,) * 8
# After double-doubles: each pass, and the effort that it meets. None stands for Arb.
_PASSES = (
    (TRIPLE_DOUBLE, 1),
    (QUAD_DOUBLE, 2),
    (QUAD_DOUBLE, 2),
    (SIX_DOUBLES, 3),
    (_EIGHT_DOUBLES, 4),
    (None, 5),
)
# About the bits of each effort, less what its bounds on rounding lose. The first is of every box.
EFFORT_BITS = (96, 143, 188, 280, 368, 512)
EFFORTS = range(1, len(EFFORT_BITS))
# Fewer words of code, over all points, take Arb too little time to compile these balls for.
_WORTH_COMPILING = {SIX_DOUBLES: 15_000, _EIGHT_DOUBLES: 3_000_000}
_ARB_PRECISIONS = (320, 512, 1024, 1024, 2048)


class Boxes(NamedTuple):
    """One row for each point. Only rows that are `proved` mean anything."""

    proved: np.ndarray
    box: Balls  # it holds exactly one solution
    extras: Balls


def _newton_step(
    family: Family, tape: Tape, x: Values, p: Values
) -> tuple[list[Value], Factorisation]:
    """A better x. The step is small, so only the residual needs all the digits."""
    equations = family.at(tape, x, p)
    residual = equations.residual()
    with tape.roughly():
        jacobian = family.factorise(tape, equations)
        step = jacobian.solve(residual)
    return [tape.midpoint([(1, a), (-1, b)]) for a, b in zip(x, step, strict=True)], jacobian


def _record(
    family: Family, extras: Extras | None, more_inputs: int, newton_steps: int
) -> tuple[Tape, list[Value]]:
    """From two limbs of a point and the shared inputs: the centre, W, K − x, a guard, the extras.

    Y need only be near the inverse, so all the matrix products are rough.
    """
    size = family.unknowns
    tape = Tape(size, size, family.parameters + more_inputs)
    high, low, shared = tape.groups
    p = shared[: family.parameters]
    centre = [tape.midpoint([(1, a), (1, b)]) for a, b in zip(high, low, strict=True)]
    for _ in range(newton_steps):
        centre, factors = _newton_step(family, tape, centre, p)
    residual = family.at(tape, centre, p).residual()
    with tape.roughly():
        y = [[tape.midpoint([(1, entry)]) for entry in row] for row in factors.inverse()]
        step = _times(tape, y, residual)
        width = [tape.widen(entry) for entry in step]
    box = [tape.sum(times=[(1, a), (1, b)]) for a, b in zip(centre, width, strict=True)]
    over_box = family.at(tape, box, p)
    jacobian = over_box.jacobian()
    with tape.roughly():
        columns = [_times(tape, y, column) for column in zip(*jacobian, strict=True)]
        product = list(map(list, zip(*columns, strict=True)))
        image = []
        for i, row in enumerate(product):
            defect = [*row[:i], tape.difference(row[i], tape.one), *row[i + 1 :]]
            image.append(tape.sum((), zip(defect, width, strict=True), [(-1, step[i])]))
        # A box counts only if the ball of this sum is finite.
        guard = tape.sum(times=[(1, value) for value in over_box.guards()])
        # Eliminating in J itself would widen the balls at every pivot.
        near_identity = Factorisation(tape, product if extras else [], symmetric=0)

    def solve(right_side: Values) -> list[Value]:
        """A rough solution, and a rough ball around what that lacks, make a sharp one."""
        with tape.roughly():
            guess = [tape.midpoint([(1, value)]) for value in _times(tape, y, right_side)]
        rows = zip(jacobian, right_side, strict=True)
        excess = [tape.sum((), zip(row, guess, strict=True), [(1, b)]) for row, b in rows]
        with tape.roughly():
            lack = near_identity.solve(_times(tape, y, excess))
        return [tape.sum(times=[(1, a), (1, b)]) for a, b in zip(guess, lack, strict=True)]

    further = extras(tape, over_box, solve, box, shared) if extras else []
    return tape, [*centre, *width, *image, guard, *further]


def _times(tape: Tape, matrix: Matrix, vector: Values) -> list[Value]:
    nonzero = [(k, value) for k, value in enumerate(vector) if value is not None]
    return [tape.sum([(row[k], value) for k, value in nonzero]) for row in matrix]


class BoxTest:
    """The shared inputs are the family's parameters, and then `more_inputs` for the extras."""

    def __init__(self, family: Family, extras: Extras | None = None, more_inputs: int = 0) -> None:
        self.unknowns, self._record = family.unknowns, partial(_record, family, extras, more_inputs)
        self._tape, self._outputs = self._record(newton_steps=1)
        self._program = self._tape.compile(self._outputs)
        self._arb = ArbProgram(self._tape, self._outputs)

    @cached_property
    def _newton_program(self) -> Program:
        return self._tape.compile(self._outputs[: self.unknowns])

    @cached_property
    def _wide_program(self) -> Program:
        """One Newton step from two limbs would not fill more than four."""
        return Tape.compile(*self._record(newton_steps=2))

    def prove(
        self,
        points: np.ndarray,
        shared: np.ndarray,
        workers: Workers = SERIAL,
        effort: int = 0,
        tails: np.ndarray | None = None,
    ) -> Boxes:
        """Refine each point by Newton's method, and try to prove a box around the result.

        Each point gets ever more precision until that succeeds. Each of the `EFFORTS` starts it at
        a higher one, which makes the extras sharper.
        """
        tails = np.zeros_like(points)[:, None] if tails is None else tails
        starts = np.hstack([points, tails[:, 0]])
        if effort:
            results = Balls.unknown(len(points), len(self._outputs))
            centres = enclose_outputs(self._newton_program, starts, shared, workers)
            results.put((slice(None), slice(self.unknowns)), centres)
            proved = np.zeros(len(points), bool)
        else:
            results = enclose_outputs(self._program, starts, shared, workers)
            proved = self._holds(results)
        for limbs in (limbs for limbs, met in _PASSES if met >= effort):
            rest = np.flatnonzero(~proved)
            if not len(rest):
                break
            if limbs and len(rest) * len(self._program.code) < _WORTH_COMPILING.get(limbs, 0):
                continue
            refined = np.hstack(results.take(rest, slice(self.unknowns))[:2])
            is_finite = np.isfinite(refined).all(axis=1)
            starts[rest[is_finite]] = refined[is_finite]
            if limbs is None:
                exact = _with_all_limbs(starts[rest], points[rest], tails[rest])
                again = self._run_in_arb(exact, shared, workers)
            else:
                program = self._wide_program if limbs in _WORTH_COMPILING else self._program
                again = enclose_outputs(program, starts[rest], shared, workers, limbs)
            results.put(rest, again)
            proved[rest] = self._holds(again)
        centre, width, _, extras = self._parts(results)
        radius = (centre.radius + width.radius) * (1 + 1e-15)
        return Boxes(proved, Balls(centre.high, centre.low, radius), extras)

    def _run_in_arb(self, starts: list[list], shared: np.ndarray, workers: Workers) -> Balls:
        results, size = Balls.unknown(len(starts), len(self._program.outputs)), self.unknowns
        for row, start in enumerate(starts):
            for precision in _ARB_PRECISIONS:
                workers.check_time()
                values = self._arb.run([*start, *shared.tolist()], precision)
                start, rounded = values[:size] + [0] * size, self._arb.round(values)
                results.put(slice(row, row + 1), rounded)
                extras = self._parts(rounded)[-1]
                sharp = extras.radius <= 2.0**-100 * (2.0**-60 + np.abs(extras.high))
                if self._holds(rounded)[0] and sharp.all():
                    break
        return results

    def _parts(self, results: Balls) -> list[Balls]:
        """The centre, W, K − x and the extras."""
        size = self.unknowns
        cuts = (0, size), (size, 2 * size), (2 * size, 3 * size), (3 * size + 1, None)
        return [results.take(slice(None), slice(*cut)) for cut in cuts]

    def _holds(self, results: Balls) -> np.ndarray:
        """K must lie within half of W's radius.

        That outweighs the roundings in this comparison, and allows for Arb, where W is a square
        and its radius the half diagonal.
        """
        centre, width, image, _ = self._parts(results)
        guard_and_extras = results.radius[:, 3 * self.unknowns :]
        inside = image.reach() < 0.5 * width.radius
        narrow = width.radius < WIDEST * (1 + np.abs(centre.high))
        return (inside & narrow).all(axis=1) & np.isfinite(guard_and_extras).all(axis=1)


def _with_all_limbs(refined: np.ndarray, points: np.ndarray, tails: np.ndarray) -> list[list]:
    """Starts for Arb. Newton's method may have lost a point that needs more than two limbs."""
    starts = refined.tolist()
    for row in np.flatnonzero(tails[:, 1:].any(axis=(1, 2))):
        starts[row] = [*points[row].tolist(), *map(exact_sum, tails[row].T.tolist())]
    return starts


def repeats(discs: Balls) -> np.ndarray:
    """Mark the later of any two discs that may meet, so that the rest are pairwise disjoint."""
    radius = discs.rough_radius()
    order = np.argsort(discs.high.real - radius)
    centre, radius = discs.high[order], radius[order]
    left, right = centre.real - radius, centre.real + radius
    marked, near = np.zeros(len(order), bool), np.arange(len(order))
    for offset in range(1, len(order)):
        near = near[near + offset < len(order)]
        near = near[left[near + offset] <= right[near]]
        if not len(near):
            break
        apart = np.abs(centre[near] - centre[near + offset]) > radius[near] + radius[near + offset]
        marked[np.maximum(order[near], order[near + offset])[~apart]] = True
    return marked
