"""Carries solutions from one value of the parameters to another."""

from collections.abc import Sequence

import numpy as np

from mldegree.solver.kernels import doubles
from mldegree.solver.kernels.balls import DOUBLE_DOUBLE, QUAD_DOUBLE
from mldegree.solver.kernels.interpreter import Program
from mldegree.solver.kernels.lanes import PAIR_WIDTH, WIDTH, aligned_rows
from mldegree.solver.kernels.tracker import ONE_LIMB, Paths, Settings, track
from mldegree.solver.kernels.tracker_state import MOST_LIMBS, SCALE, TABLE_ROWS, State
from mldegree.solver.programs.evaluation import cost_of, registers_for
from mldegree.solver.programs.tape import Tape
from mldegree.solver.system import Family
from mldegree.solver.workers import SERIAL, WORK_BETWEEN_CHECKS, Workers

# About one path in a hundred fails with FAST, and fewer than one in a thousand jump.
FAST = Settings(
    ONE_LIMB, aim=0.03, accept=0.1, stride=0.02, noise=1e-7, first_step=0.004, max_steps=600.0
)
# A step in singles costs half as much, and they take nine paths in ten all the way.
SINGLE = FAST._replace(
    aim=0.06,
    accept=0.2,
    stride=0.025,
    noise=1e-2,
    least_step=1e-5,
    max_steps=250.0,
    most_misses=4.0,
    is_single=True,
)
_ENDS_ONLY = FAST._replace(max_steps=0.0)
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
# The ways to try a path again, each from its start. A rung goes on from where the last one failed.
# The first mends five failures in six. In the rest, doubles had strayed or two limbs are too few.
LADDERS = (
    (FAST, PRECISE),
    (PRECISE,),
    (PRECISE, STUBBORN._replace(span=0.05), PRECISE, STUBBORN),
)

# An end point is trusted to about this relative error.
ACCURACY = 1e-12
_TYPICAL_STEPS = 50
# Singles are given up once they have left this many paths unfinished beyond this share. Where
# solutions lie closer together than singles resolve, they also mislead the paths that they finish.
_MOST_DOUBT, _SLOW_SHARE = 12, 0.33


def arrived(paths: Paths) -> np.ndarray:
    """Which paths reached t = 1 at a point where Newton's method has converged."""
    return (paths.times >= 1) & (paths.errors < ACCURACY)


def routes_between(
    sources: np.ndarray, targets: np.ndarray, bends: np.ndarray | None = None
) -> np.ndarray:
    """The table of routes source + t·(target − source) + t(t − 1)·bend, one for each row.

    A route is measured back from its target, which is therefore met exactly. Without bends the
    table is narrower, and its paths are cheaper.
    """
    sources, targets = np.broadcast_arrays(np.atleast_2d(sources), targets)
    curved = [] if bends is None else [np.broadcast_to(bends, sources.shape)]
    constants = np.tile(Tape.CONSTANTS, (len(sources), 1))
    return np.hstack([targets, targets - sources, *curved, constants])


class Tracker:
    """With `polishes_all`, no path has arrived until its end is refined in two limbs.

    That is for equations which cancel so badly that doubles settle on false end points.
    """

    def __init__(
        self, family: Family, workers: Workers = SERIAL, polishes_all: bool = False
    ) -> None:
        self.family, self.workers, self._polishes_all = family, workers, polishes_all
        self._programs: dict[tuple[int, int], Program] = {}
        self._spare_states: dict[tuple[int, int, bool], list[State]] = {}
        self.work = 0.0  # a measure of time spent that is the same on every run
        self._doubt_in_singles = 0.0

    def follow(
        self,
        points: np.ndarray,
        routes: np.ndarray,
        route: np.ndarray | int = 0,
        settings: Settings = FAST,
        times: np.ndarray | float = 0.0,
        tails: np.ndarray | None = None,
    ) -> Paths:
        """Follow points[r] along routes[route[r]], from times[r] to 1 or as far as it will go.

        In extended precision the points may have further limbs, by path, limb and unknown.
        """
        count, limbs = len(points), len(settings.limbs)
        further = np.zeros((count, limbs - 1, self.family.unknowns), complex)
        if tails is not None:
            further[:, : tails.shape[1]] = tails[:, : limbs - 1]
        high, now = np.array(points, complex, order="C"), np.full(count, times, float)
        paths = Paths(high, now, np.empty(count), np.empty(count), further)
        if not count:
            return paths
        route = np.full(count, route, np.intp)
        shape = limbs, routes.shape[1] - len(Tape.CONSTANTS)
        if shape not in self._programs:
            self._programs[shape] = _record_corrector(self.family, *shape)
        program = self._programs[shape]
        spare_states = self._spare_states.setdefault((*shape, settings.is_single), [])
        cost = cost_of(program, settings.limbs) / (1 + settings.is_single)
        lanes = _lanes(settings)
        ticks = 1 + int(WORK_BETWEEN_CHECKS / (lanes * cost))

        def work(part: slice) -> None:
            try:
                state = spare_states.pop()
            except IndexError:
                state = _new_state(program, settings, self.family.unknowns)
            share, begun, busy = Paths(*(column[part] for column in paths)), 0, 0
            while busy or begun < len(share.times):
                self.workers.check_time()
                begun, busy = track(
                    program, settings, state, share, route[part], routes, begun, busy, ticks
                )
            spare_states.append(state)

        self.workers.share(work, count, cost * _TYPICAL_STEPS)
        self.work += cost * max(paths.steps.sum(), lanes * paths.steps.max(initial=0))
        if self._polishes_all and limbs == 1:
            paths.errors[:] = 1
        return paths

    def carry(self, points: np.ndarray, routes: np.ndarray, route: np.ndarray | int = 0) -> Paths:
        """Follow paths as cheaply as may be: in singles while those suffice, then in doubles."""
        return self._begin_in_singles(points, routes, route, FAST)

    def rush(self, points: np.ndarray, routes: np.ndarray, route: np.ndarray | int = 0) -> Paths:
        """Like `carry`, but leave the few paths that need doubles where they are, for `finish`.

        They take many steps, and in a small batch all other lanes would be waiting for them.
        """
        return self._begin_in_singles(points, routes, route, _ENDS_ONLY)

    def _begin_in_singles(
        self, points: np.ndarray, routes: np.ndarray, route: np.ndarray | int, then: Settings
    ) -> Paths:
        # One vector of doubles takes no longer than one of singles.
        if len(points) > PAIR_WIDTH and self._doubt_in_singles < _MOST_DOUBT:
            rough = self.follow(points, routes, route, SINGLE)
            self._doubt_in_singles += (rough.times < 1).sum() - _SLOW_SHARE * len(points)
            return self.finish(rough, routes, route, then)
        paths = self.follow(points, routes, route)
        self.polish(paths, routes, route)
        return paths

    def finish(
        self, begun: Paths, routes: np.ndarray, route: np.ndarray | int, settings: Settings = FAST
    ) -> Paths:
        paths = self.follow(begun.points, routes, route, settings, begun.times)
        paths.steps[:] += begun.steps / 2
        self.polish(paths, routes, route)
        return paths

    def polish(self, paths: Paths, routes: np.ndarray, route: np.ndarray | int) -> None:
        """Refine the end points that doubles could not pin down, in place."""
        self.resume(paths, (paths.times >= 1) & ~arrived(paths), routes, route, PRECISE)

    def persist(
        self,
        points: np.ndarray,
        routes: np.ndarray,
        route: np.ndarray | int = 0,
        ladder: Sequence[Settings] = (CAREFUL, PRECISE),
        tails: np.ndarray | None = None,
    ) -> Paths:
        """Follow paths on each rung of the ladder in turn, from where the last one left them."""
        count = len(points)
        further = np.zeros((count, MOST_LIMBS - 1, self.family.unknowns), complex)
        if tails is not None:
            further[:, : tails.shape[1]] = tails
        paths = Paths(points.copy(), np.zeros(count), np.ones(count), np.zeros(count), further)
        for settings in ladder:
            self.resume(paths, ~arrived(paths), routes, route, settings)
        return paths

    def resume(
        self,
        paths: Paths,
        which: np.ndarray,
        routes: np.ndarray,
        route: np.ndarray | int,
        settings: Settings,
    ) -> None:
        """Take some paths further, in place. One that cannot move keeps all its limbs."""
        rows = np.flatnonzero(which)
        if not len(rows):
            return
        route, times = np.broadcast_to(route, which.shape)[rows], paths.times[rows]
        again = self.follow(paths.points[rows], routes, route, settings, times, paths.tails[rows])
        paths.steps[rows] += again.steps
        moved = (again.times > times + settings.least_step) | arrived(again)
        rows, limbs = rows[moved], min(paths.tails.shape[1], again.tails.shape[1])
        paths.points[rows], paths.times[rows] = again.points[moved], again.times[moved]
        paths.errors[rows], paths.tails[rows] = again.errors[moved], 0
        paths.tails[rows, :limbs] = again.tails[moved, :limbs]


def _lanes(settings: Settings) -> int:
    if len(settings.limbs) > 1:
        return WIDTH
    return 2 * PAIR_WIDTH if settings.is_single else PAIR_WIDTH


def _new_state(program: Program, settings: Settings, unknowns: int) -> State:
    limbs = settings.limbs
    sizes = SCALE + unknowns, TABLE_ROWS * len(limbs) * unknowns
    if len(limbs) > 1:
        return State(*registers_for(program, limbs), *map(aligned_rows, sizes))
    dtype = np.float32 if settings.is_single else np.float64
    sizes_of_all = doubles.ROWS * program.registers, 0, *sizes
    return State(*(aligned_rows(size, dtype, paired=True) for size in sizes_of_all))


def _record_corrector(family: Family, limbs: int, route_length: int) -> Program:
    """Two Newton steps with one Jacobian, from the limbs of a point, t and a route."""
    tape = Tape(*[family.unknowns] * limbs, 1, route_length)
    (t,), route = tape.groups[limbs:]
    x = [tape.sum(times=[(1, limb) for limb in z]) for z in zip(*tape.groups[:limbs], strict=True)]
    size = family.parameters
    targets, directions = route[:size], route[size : 2 * size]
    bends = route[2 * size :] or [None] * size
    back = tape.difference(t, tape.one)
    aside = tape.product(t, back)
    p = [
        tape.sum([(back, direction), (aside, bend)], (), [(1, target)])
        for target, direction, bend in zip(targets, directions, bends, strict=True)
    ]
    equations = family.at(tape, x, p)
    jacobian = family.factorise(tape, equations)
    first = jacobian.solve(equations.residual())
    corrected = list(map(tape.difference, x, first))
    return tape.compile(first + jacobian.solve(family.at(tape, corrected, p).residual()))
