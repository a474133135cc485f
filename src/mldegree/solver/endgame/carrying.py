"""A parameter homotopy from a generic fibre to a user's data, which accounts for every path.

Every isolated solution is the end of a path (Morgan and Sommese 1989), and no data have more of
them than generic data. So if all paths give distinct regular solutions, nothing else needs doing.
Otherwise the paths are followed again from data that differ from the user's as rounding errors
would, only far more, and the endgame decides those that the compiled tracker leaves.
"""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from flint import acb

from mldegree.deadline import OutOfTime
from mldegree.options import Progress
from mldegree.precision import working_bits
from mldegree.solver.endgame.arb_system import column, repeated
from mldegree.solver.endgame.arrivals import SHORTFALL, collisions, mixing_weights
from mldegree.solver.endgame.charts import Chart, Start
from mldegree.solver.endgame.ends import End, Endgame
from mldegree.solver.endgame.fates import Fate, PathCounts
from mldegree.solver.endgame.targets import Target
from mldegree.solver.programs.arb import ArbProgram, exact_sum
from mldegree.solver.programs.evaluation import Balls
from mldegree.solver.system import random_complex
from mldegree.solver.workers import Workers

# A path that is plainly regular by this level of the endgame owes nothing to rounding.
_PLAINLY_REGULAR = 32
_MOST_CARE = 4  # it doubles with each try of a path
_SHADOW_BITS = 2048  # so that rounding adds nothing to the width of a box from the endgame
_DETOURS = 3  # each is independent, so a path that all of them lose is hard in itself
_STAGE_BITS = 10  # by which the sizes of the data may drift apart on one straight line
_CHUNK = 4096  # real solutions whose matrices are in memory at once


class Proved(NamedTuple):
    """Regular solutions that the compiled test proved in one chart; `rows` are their paths."""

    rows: np.ndarray
    delicate: np.ndarray
    is_real: np.ndarray
    is_definite: np.ndarray
    entries: Balls
    points: Balls
    shadows: Balls

    def keep(self, kept: np.ndarray) -> "Proved":
        arrays = self.rows, self.delicate, self.is_real, self.is_definite
        balls = self.entries, self.points, self.shadows
        return Proved._make([*(x[kept] for x in arrays), *(x.take(kept) for x in balls)])


@dataclass(frozen=True)
class Destinations:
    """Of `total` paths, some were proved in the first chart or the last, and some have `ends`."""

    total: int
    usual: Proved
    hard: Proved
    ends: list[End]

    @property
    def paths(self) -> PathCounts:
        fates = Counter(end.fate for end in self.ends)
        regular = len(self.usual.rows) + len(self.hard.rows) + fates[Fate.REGULAR]
        known = regular, fates[Fate.SINGULAR], fates[Fate.INFINITE]
        return PathCounts(*known, failed=self.total - sum(known))


class _Leg(NamedTuple):
    """A straight line, and the solutions at its start. See `Endgame.follow` for `regular_by`."""

    usual: np.ndarray
    hard: np.ndarray
    source: np.ndarray
    target: np.ndarray
    tails: np.ndarray | None
    regular_by: float | None
    ends_at_data: bool = True

    def tails_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.tails is None else self.tails[rows]


@dataclass
class Carrier:
    start: Start
    target: Target
    rng: np.random.Generator
    workers: Workers
    progress: Progress | None = None
    _vain_retries: int = field(default=0, init=False)

    @np.errstate(over="ignore", invalid="ignore")  # a lost path leaves infinities behind
    def carry(self) -> Destinations:
        """The ends of all paths. Those that are left at the deadline count as failed."""
        start, target = self.start, self.target.parameters
        direct = _Leg(start.usual, start.hard, start.source, target, start.tails, _PLAINLY_REGULAR)
        best = self._travel(self._from_like_sizes(direct, start.source))
        for _ in range(_DETOURS if self._stages else 0):
            if best.paths.failed and not self.workers.deadline.has_passed:
                leg = self._from_like_sizes(direct, random_complex(self.rng, len(start.source)))
                if leg is not direct:
                    best = min(best, self._travel(leg), key=lambda outcome: outcome.paths.failed)
        for _ in range(_DETOURS):
            if best.paths.failed and self._may_retry and not self.workers.deadline.has_passed:
                best = min(best, self._detour(), key=lambda outcome: outcome.paths.failed)
        return best

    @property
    def _may_retry(self) -> bool:
        return self._vain_retries < self.start.patience

    @property
    def _stages(self) -> int:
        unevenness = -np.log2(self.target.sizes.min() / self.target.sizes.max())
        return int(unevenness / _STAGE_BITS) if self.start.first is self.start.last else 0

    def _from_like_sizes(self, leg: _Leg, even: np.ndarray) -> _Leg:
        """The same leg from data whose entries are as uneven as the target's, if those are.

        A straight line would make the whole change in its last digits, so this takes stages. They
        go through multiples of the entries of `even`.
        """
        sizes, stages = self.target.sizes / self.target.sizes.max(), self._stages
        sources = [even * sizes ** (k / stages) for k in range(1, stages + 1)]
        moved = leg
        with suppress(OutOfTime):
            for source in sources:
                tracker = self.start.first.tracker
                ends = tracker.move(moved.usual, moved.source, source, self.workers, moved.tails)
                if ends is None:
                    return leg
                moved = moved._replace(usual=ends[0], tails=ends[1], source=source)
        return moved

    def _detour(self) -> Destinations:
        start, target = self.start, self.target.parameters
        waypoint = target + self._rounding() / 2
        leg = _Leg(
            start.usual,
            start.hard,
            start.source,
            waypoint,
            start.tails,
            math.inf,
            ends_at_data=False,
        )
        first = self._travel(leg)
        in_arb = [ArbProgram.round(end.x.entries()) for end in first.ends]
        hard, tails = Balls.join([first.hard.points, *in_arb]), None
        if start.tails is not None:
            tails = np.vstack([first.usual.points.low, hard.low])
        leg = _Leg(first.usual.points.high, hard.high, waypoint, target, tails, None)
        second = self._travel(leg)
        return replace(second, total=first.total)

    def _rounding(self) -> np.ndarray:
        return self.target.sizes * random_complex(self.rng, len(self.target.sizes))

    def _travel(self, leg: _Leg) -> Destinations:
        """Each path gets the cheapest treatment that settles it."""
        total = len(leg.usual) + len(leg.hard)
        usual, hard = _nothing(leg.usual), _nothing(leg.hard)
        ends: dict[int, End] = {}
        care = np.ones(total, int)

        def left() -> np.ndarray:
            done = [usual.rows, hard.rows, np.fromiter(ends, int)]
            return np.setdiff1d(np.flatnonzero(care <= _MOST_CARE), np.concatenate(done))

        with suppress(OutOfTime):
            self._report("carrying to the data", total)
            usual = self._prove(self.start.first, np.arange(len(leg.usual)), leg.usual, leg)
            rows = left()
            if len(rows) and (len(leg.hard) or self.start.first is not self.start.last):
                hard = self._prove(self.start.last, rows, self._coefficients(rows, leg), leg)
        while True:
            usual, hard = self._without_jumps(usual, hard, ends)
            rows = left()
            if not len(rows):
                return Destinations(total, usual, hard, list(ends.values()))
            try:
                for row, end in self._finish(rows, care, leg, total - len(rows)):
                    if end:
                        ends[row] = end
                    elif care[row] > 1:
                        self._vain_retries += 1
                    care[row] *= 2
                    if not end and (leg.regular_by == _PLAINLY_REGULAR or not self._may_retry):
                        care[:] = _MOST_CARE + 1
                        break
            except OutOfTime:
                care[:] = _MOST_CARE + 1

    def _finish(
        self, rows: np.ndarray, care: np.ndarray, leg: _Leg, done: int
    ) -> Iterator[tuple[int, End | None]]:
        """The ends of paths, in Arb. A first try goes on from where the compiled tracker stops."""
        self.workers.check_time()
        chart, points = self.start.last, self._coefficients(rows, leg)
        target = leg.target.tolist()
        if leg.ends_at_data and self.target.exact:
            target = self.target.exact
        level = self.target.verdict_level
        endgame = Endgame(chart, leg.source, target, level, self.workers.check_time)
        tails = leg.tails_of(rows)
        reached, shares = chart.tracker.approach(
            points, leg.source, leg.target, self.workers, tails
        )
        for k, row in enumerate(rows.tolist()):
            self.workers.check_time()
            self._report("following the hard paths", done + k)
            limbs = [points[k]] if tails is None else [points[k], tails[k]]
            starts = [(column(list(map(exact_sum, np.transpose(limbs).tolist()))), 1.0)]
            end = None
            if care[row] == 1 and np.isfinite(reached[k]).all():
                starts.insert(0, (column(reached[k].tolist()), float(shares[k])))
                if shares[k] == SHORTFALL:
                    end = endgame.confirm(reached[k], self._rounding())
            yield row, end or endgame.follow(starts, int(care[row]), leg.regular_by)

    def _coefficients(self, rows: np.ndarray, leg: _Leg) -> np.ndarray:
        """The starts of these paths, given in ascending order, in the last chart."""
        count = len(leg.usual)
        changed = self.start.in_last_chart(leg.usual[rows[rows < count]], leg.source)
        return np.vstack([changed, leg.hard[rows[rows >= count] - count]])

    def _prove(self, chart: Chart, rows: np.ndarray, points: np.ndarray, leg: _Leg) -> Proved:
        target = leg.target
        remainder = self.target.remainder if leg.ends_at_data else None
        arrivals = chart.tracker.carry(
            points,
            leg.source,
            target,
            self.workers,
            self._rounding(),
            remainder,
            leg.tails_of(rows),
        )
        box, settled = arrivals.box, arrivals.proved.copy()
        is_real, signs = np.zeros(len(points), bool), np.full(len(points), -1)
        if not target.imag.any():
            radii = box.radius + abs(box.low)
            is_real[:] = ~(box.high.imag.any(axis=1) | box.low.imag.any(axis=1))
            is_decided = is_real | (abs(box.high.imag) > 2 * radii).any(axis=1)
            settled &= is_decided & ~arrivals.fragile & (not chart.is_one_pole(target))
            real = np.flatnonzero(settled & is_real)
            for part in np.array_split(real, 1 + len(real) // _CHUNK):
                signs[part] = chart.definite_sign(box.high[part].real, radii[part], target)
            settled &= signs != 0
        if chart is not self.start.last and (remainder is not None or not leg.ends_at_data):
            settled &= ~arrivals.delicate  # doubles might not hold it, or the data, well enough
        flags = arrivals.delicate, is_real, signs > 0
        return Proved(rows, *flags, arrivals.entries, box, arrivals.shadow).keep(settled)

    def _without_jumps(
        self, usual: Proved, hard: Proved, ends: dict[int, End]
    ) -> tuple[Proved, Proved]:
        """Forget, also from `ends`, every result that may be the same as another."""
        if not ends and not len(hard.rows):
            return usual, hard
        for regular in (True, False):
            boxes = {r: e.box for r, e in ends.items() if (e.fate is Fate.REGULAR) == regular}
            for row in repeated(boxes):
                del ends[row]
        with working_bits(_SHADOW_BITS):
            points = [self.start.identity(e) for e in ends.values() if e.fate is Fate.REGULAR]
            others = ArbProgram.round(list(map(_mixed, points)))
        clear = ~collisions(Balls.join([usual.shadows, hard.shadows, others.take(0)]))
        count = len(usual.rows)
        return usual.keep(clear[:count]), hard.keep(clear[count : count + len(hard.rows)])

    def _report(self, stage: str, solutions: int) -> None:
        if self.progress:
            self.progress(stage, solutions)


def _mixed(values: list[acb]) -> acb:
    """`arrivals.mixture` in Arb."""
    return sum(map(acb.__mul__, values, mixing_weights(len(values)).tolist()), acb(0))


def _nothing(points: np.ndarray) -> Proved:
    none, balls = np.empty(0, bool), Balls.unknown(0, points.shape[1])
    return Proved(np.empty(0, int), none, none, none, balls, balls, balls.take(slice(None), 0))
