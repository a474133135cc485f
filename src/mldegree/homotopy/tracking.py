"""Carries solutions from one value of the parameters to another."""

import numpy as np

from mldegree.homotopy.evaluation import cost_of, registers_for
from mldegree.homotopy.system import Family
from mldegree.homotopy.tape import Tape
from mldegree.homotopy.workers import SERIAL, WORK_BETWEEN_CHECKS, Workers
from mldegree.kernels.balls import DOUBLE_DOUBLE, QUAD_DOUBLE
from mldegree.kernels.interpreter import Program
from mldegree.kernels.lanes import WIDTH, aligned_rows
from mldegree.kernels.tracker import DOUBLE, Paths, Settings, track
from mldegree.kernels.tracker_state import SCALE, TABLE_ROWS, State

# About one path in a hundred fails with FAST, and fewer than one in a thousand jump. Of those that
# fail, about one in fifty fails with PRECISE too.
FAST = Settings(
    DOUBLE, aim=0.03, accept=0.1, stride=0.02, noise=1e-7, first_step=0.004, max_steps=600.0
)
CAREFUL = FAST._replace(aim=0.01, accept=0.04, noise=1e-9, first_step=0.001, max_steps=1500.0)
PRECISE = Settings(
    DOUBLE_DOUBLE,
    aim=0.005,
    accept=0.04,
    stride=0.001,
    noise=1e-17,
    first_step=1e-4,
    max_steps=1500.0,
)
STUBBORN = PRECISE._replace(
    limbs=QUAD_DOUBLE, aim=0.003, noise=1e-36, first_step=1e-12, max_steps=5000.0
)

# An end point is trusted to about this relative error.
ACCURACY = 1e-12
_TYPICAL_STEPS = 50


def arrived(paths: Paths) -> np.ndarray:
    """Which paths reached t = 1 at a point where Newton's method has converged."""
    return (paths.times >= 1) & (paths.errors < ACCURACY)


def routes_between(
    sources: np.ndarray, targets: np.ndarray, bends: np.ndarray | float = 0.0
) -> np.ndarray:
    """The table of routes source + t·(target − source) + t(t − 1)·bend, one for each row.

    A route is measured back from its target, which is therefore met exactly.
    """
    sources, targets, bends = np.broadcast_arrays(np.atleast_2d(sources), targets, bends)
    constants = np.tile(Tape.CONSTANTS, (len(sources), 1))
    return np.hstack([targets, targets - sources, bends, constants])


class Tracker:
    def __init__(self, family: Family, workers: Workers = SERIAL) -> None:
        self.family, self.workers = family, workers
        self._correctors: dict[tuple, tuple[Program, list[State]]] = {}
        self.work = 0.0  # a measure of time spent that is the same on every run

    def follow(
        self,
        points: np.ndarray,
        routes: np.ndarray,
        route: np.ndarray | int = 0,
        settings: Settings = FAST,
        times: np.ndarray | float = 0.0,
        low: np.ndarray | None = None,
    ) -> Paths:
        """Follow points[r] along routes[route[r]], from times[r] to 1 or as far as it will go.

        In extended precision the points may have second limbs, `low`.
        """
        count, limbs = len(points), settings.limbs
        tails = np.zeros((count, len(limbs) - 1, self.family.unknowns), complex)
        if low is not None:
            tails[:, 0] = low
        high, now = np.array(points, complex, order="C"), np.full(count, times, float)
        paths = Paths(high, now, np.empty(count), np.empty(count), tails)
        route = np.full(count, route, np.intp)
        program, spare_states = self._corrector(limbs)
        cost = cost_of(program, limbs)
        ticks = 1 + int(WORK_BETWEEN_CHECKS / (WIDTH * cost))

        def work(part: slice) -> None:
            state, begun, busy = self._borrow_state(limbs), 0, 0
            share = Paths(*(column[part] for column in paths))
            while busy or begun < len(share.times):
                self.workers.check_time()
                begun, busy = track(
                    program, settings, state, share, route[part], routes, begun, busy, ticks
                )
            spare_states.append(state)

        self.workers.share(work, count, cost * _TYPICAL_STEPS)
        self.work += cost * max(paths.steps.sum(), WIDTH * paths.steps.max(initial=0))
        return paths

    def polish(self, paths: Paths, routes: np.ndarray, route: np.ndarray) -> None:
        """Refine the end points that doubles could not pin down, in place."""
        rough = (paths.times >= 1) & ~arrived(paths)
        if rough.any():
            _replace(
                paths, rough, self.follow(paths.points[rough], routes, route[rough], PRECISE, 1)
            )

    def persist(self, points: np.ndarray, routes: np.ndarray, route: np.ndarray) -> Paths:
        """Follow paths in small steps, and again in extended precision where that fails."""
        paths = self.follow(points, routes, route, CAREFUL)
        self.polish(paths, routes, route)
        failed = ~arrived(paths)
        if failed.any():
            _replace(paths, failed, self.follow(points[failed], routes, route[failed], PRECISE))
        return paths

    def _corrector(self, limbs: tuple) -> tuple[Program, list[State]]:
        """The program, and its states that no thread is using."""
        if limbs not in self._correctors:
            self._correctors[limbs] = _record_corrector(self.family, len(limbs)), []
        return self._correctors[limbs]

    def _borrow_state(self, limbs: tuple) -> State:
        program, spare_states = self._correctors[limbs]
        try:
            return spare_states.pop()
        except IndexError:
            unknowns = self.family.unknowns
            table = aligned_rows(TABLE_ROWS * len(limbs) * unknowns)
            return State(*registers_for(program, limbs), aligned_rows(SCALE + unknowns), table)


def _replace(paths: Paths, which: np.ndarray, again: Paths) -> None:
    """Paths in doubles have no room for tails."""
    for column, values in zip(paths[:-1], again[:-1], strict=True):
        column[which] = values


def _record_corrector(family: Family, limbs: int) -> Program:
    tape = Tape(*[family.unknowns] * limbs, 1, *[family.parameters] * 3)
    (t,), *route = tape.groups[limbs:]
    x = [tape.sum(times=[(1, limb) for limb in z]) for z in zip(*tape.groups[:limbs], strict=True)]
    back = tape.difference(t, tape.one)
    aside = tape.product(t, back)
    p = [
        tape.sum([(back, direction), (aside, bend)], (), [(1, target)])
        for target, direction, bend in zip(*route, strict=True)
    ]
    equations = family.at(tape, x, p)
    jacobian = family.factorise(tape, equations)
    first = jacobian.solve(equations.residual())
    corrected = list(map(tape.difference, x, first))
    return tape.compile(first + jacobian.solve(family.at(tape, corrected, p).residual()))
