"""One try at a count: one system, at one pair of independent base points."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from math import log10

import numpy as np

from mldegree.counts import Count, Stage, Status, TraceEvidence
from mldegree.deadline import Deadline, OutOfTime
from mldegree.options import Options
from mldegree.solver.programs.evaluation import enclose_outputs
from mldegree.solver.programs.tape import Tape
from mldegree.solver.proof import trace
from mldegree.solver.proof.ledger import Ledger, Prover
from mldegree.solver.recorded import RecordedSystem
from mldegree.solver.search.monodromy import FIRST_ROUTES, Monodromy
from mldegree.solver.search.pencil import Pencil
from mldegree.solver.search.sliced import SlicedFamily
from mldegree.solver.search.tracking import Tracker
from mldegree.solver.system import Family, System, random_complex
from mldegree.solver.workers import Workers

# A slice may have this many times `max_solutions` points.
_SLICE_ALLOWANCE = 20
# After a time limit or Ctrl-C, this many seconds go to certifying the newest solutions.
_GRACE = 0.25
# And this many to recording the test that certifies them, if that has not been done.
_RECORDING_GRACE = 1.0
# Solutions are certified as they come in lots of this size, so that a stop loses few.
_LOT = 4096
_HARMLESS_COPIES = 32
# In fruitless rounds of all solutions: when a quick count stops, and when base points are given up.
# A round misses a hidden solution about one time in three, and new base points would not help with
# that. They do help when one side has a solution that the other cannot reach.
_QUICK_PATIENCE = 1
_FIBRE_WASTE, _SLICE_WASTE, _UNEVEN_WASTE = 30, 15, 6
# Where loops suffice: before a slice slides to its fibre, and before a fibre slides back.
_WASTE_BEFORE_SLIDING, _WASTE_BEFORE_SLIDING_BACK = 8, 4
# At most so many late points are followed up at once, with this many paths or so many each.
_MOST_FOLLOWED, _FOLLOW_UPS, _FEWEST_WAYS = 64, 16, 4


class TooMany(Exception):
    """More solutions than the limit allows."""


class Blurred(Exception):
    """Rounding errors are so large that each solution is found as many different points."""


class Attempt:
    """`fibres` searches the solutions A at both base points, and `slices` their B."""

    def __init__(
        self,
        system: System,
        rng: np.random.Generator,
        workers: Workers,
        options: Options,
        on_batch: Callable[[], None] = lambda: None,
        polishes_all: bool = False,
    ) -> None:
        self.system, self.workers, self.options = system, workers, options
        self._tell_of_batch, self._polishes_all = on_batch, polishes_all
        self.stage = Stage.SOLVING
        self.rng = rng
        self.sliced = SlicedFamily(RecordedSystem(system))
        self.bases = self.sliced.base_points(system.base_points(rng), rng)
        self._scalings = system.first_scalings(rng, FIRST_ROUTES)
        self._searches: list[Monodromy] = []
        self._slid = [0, 0]  # how many points of each slice have been slid to the fibre
        self._slid_back = [0, 0]
        self._first_paths = 0
        self._followed: dict[Monodromy, list[int]] = {}  # how many points of each side
        self.fibres = self._search(self.sliced.system)

    @property
    def paths(self) -> int:
        return sum(search.paths for search in self._searches) + sum(self._slid + self._slid_back)

    @property
    def remark(self) -> str:
        """The stage, with the size of the slice while that grows."""
        if self.stage is Stage.SLICING:
            return f"{self.stage}, {self.slices.size:,} points"
        return self.stage.value

    @cached_property
    def slices(self) -> Monodromy:
        return self._search(self.sliced)

    @cached_property
    def fibre_ledgers(self) -> list[Ledger]:
        return self._ledgers(trace.fibre_prover(self.sliced, self.rng), self.fibres)

    @cached_property
    def slice_ledgers(self) -> list[Ledger]:
        return self._ledgers(trace.slice_prover(self.sliced, self.rng), self.slices)

    @cached_property
    def _pencil(self) -> Pencil:
        return Pencil(self.sliced, self.workers)

    def estimate(self) -> int:
        """Stop by heuristic, once further paths have long found nothing."""
        search = self.fibres
        search.start(self._scalings, straight_routes=1)
        first_size = search.size
        while True:
            # Where there were stragglers, or the sides still differ, more are likely.
            is_settled = search.balanced and search.size == first_size
            if search.patience >= _QUICK_PATIENCE * (1 if is_settled else 2):
                return search.size
            search.extend()

    def start(self) -> None:
        """Find what the first routes lead to, in the fibres and in the slices."""
        self._on_batch()  # what a checkpoint held is proved first, as a stop may come soon
        self.fibres.start(self._scalings)
        self._first_paths = self._first_paths or self.fibres.paths
        self.stage = Stage.SLICING
        self.slices.start(self.sliced.extended(self._scalings))
        self._followed = {search: list(map(len, search.solutions)) for search in self._searches}

    def state(self) -> dict[str, np.ndarray]:
        """What has been found, as arrays. Nothing that was proved is kept."""
        state = {
            "signature": self._signature(),
            "slid": np.array([*self._slid, *self._slid_back, self._first_paths]),
        }
        for number, search in enumerate(self._searches):
            state |= {f"{number}_{name}": array for name, array in search.state().items()}
        return state

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """Go on from the `state` of an attempt with the same system and base points."""
        if not np.allclose(state["signature"], self._signature(), equal_nan=True):
            raise ValueError("its equations are not those of this count")
        slid = state["slid"].tolist()
        self._slid, self._slid_back, self._first_paths = slid[:2], slid[2:4], slid[4]
        searches = [self.fibres, self.slices] if "1_bends" in state else [self.fibres]
        for number, search in enumerate(searches):
            search.restore({name: state[f"{number}_{name}"] for name in search.state()})

    def _signature(self) -> np.ndarray:
        """The equations at one fixed point, which tell apart systems and base points."""
        tape = Tape(self.sliced.unknowns, self.sliced.parameters)
        program = tape.compile(self.sliced.at(tape, *tape.groups).residual())
        x = np.exp(1j * np.arange(self.sliced.unknowns) ** 2) * np.ones((2, 1))
        return enclose_outputs(program, np.hstack([x, self.bases])).high

    def complete(self, effort: float = 1.0) -> tuple[TraceEvidence, ...]:
        """Search until the trace test passes at both base points, and give its evidence.

        Give () when searching has long been in vain. `effort` scales how long.
        """
        tested_sizes: list[int] = []
        while True:
            sizes = [len(side) for search in self._searches for side in search.solutions]
            # While much is missing a test can only show that the growth is made of copies.
            is_growing = any(search.mixes_poorly for search in self._searches)
            if sizes != tested_sizes and not (is_growing and sum(sizes) < 2 * sum(tested_sizes)):
                tested_sizes = sizes
                traces = self._test()
                if traces:
                    return traces
            self.stage = Stage.SEARCHING
            if not self._search_further(effort):
                return ()

    def is_refuted(self) -> bool:
        """Whether a point of a fibre or of a slice is certainly missing."""
        gaps = (trace.compare(fibre.terms, cut.terms) for fibre, cut in self.sides)
        return bool(self._uneven()) or any(map(trace.refutes, gaps))

    @property
    def sides(self) -> list[tuple[Ledger, Ledger]]:
        """The fibre and the slice at each base point."""
        return list(zip(self.fibre_ledgers, self.slice_ledgers, strict=True))

    def _test(self) -> tuple[TraceEvidence, ...]:
        self.enter(Stage.PROVING)
        for ledger in self.fibre_ledgers + self.slice_ledgers:
            self._examine(ledger)
        self.enter(Stage.TESTING)
        return () if self._uneven() else trace.trace_test(self.sides, self.workers)

    def _examine(self, ledger: Ledger) -> None:
        ledger.examine(self.workers)
        # Comparing all points after every lot would take quadratic time.
        is_affordable = ledger.examined <= 4 * _LOT or self.stage is Stage.PROVING
        if is_affordable and ledger.examined > 2 * len(ledger) + _HARMLESS_COPIES:
            raise Blurred

    def _uneven(self) -> list[Monodromy]:
        """The searches that have proved more points at one base point than at the other."""
        pairs = (self.fibres, self.fibre_ledgers), (self.slices, self.slice_ledgers)
        return [search for search, (a, b) in pairs if len(a) != len(b)]

    def _search_further(self, effort: float) -> bool:
        """Spend a little on the more promising search, unless both have used up their allowance."""
        for search in self._searches:
            if search.size and (search.mixes_poorly or not search.is_sampled):
                search.extend()
                if search.mixes_poorly:  # what it found is no straggler
                    self._followed[search] = list(map(len, search.solutions))
                return True
        if self._follow_up() or self._slide_back():
            return True
        uneven = self._uneven()
        allowed = dict.fromkeys(uneven, _UNEVEN_WASTE) or {
            self.fibres: _FIBRE_WASTE,
            self.slices: _SLICE_WASTE,
        }
        # The larger a search, the more there is to lose, and the less new base points help.
        hopeful = [
            search
            for search, rounds in allowed.items()
            if search.waste <= effort * rounds * max(1, log10(search.size + 1) - 3)
        ]
        if not hopeful:
            return False
        # Where finds have been slow to come, more are likely to be left.
        search = min(hopeful, key=lambda each: each.waste / (1 + each.fruitful_waste))
        if search is self.slices or not self._slide(self.fibres.paths - self._first_paths):
            search.extend()
        return True

    def certified(self) -> Count:
        """The better lower bound of the two base points."""
        ledger = max(self.fibre_ledgers, key=len)
        fibre = self.system.fibre(ledger.shared[: self.system.parameters], *ledger.solutions)
        return Count(len(ledger), Status.LOWER_BOUND, self.paths, fibre)

    def salvage(self, unhurried: bool) -> Count:
        """Certify what time allows of the solutions that have not been examined yet."""
        seconds = self.workers.deadline.time_limit() if unhurried else _GRACE
        with Deadline(seconds and max(seconds, _RECORDING_GRACE)).watched():
            try:
                ledger = max(self.fibre_ledgers, key=lambda side: len(side.found) * unhurried)
            except OutOfTime:
                return Count(0, Status.LOWER_BOUND, self.paths)
            deadline = Deadline(seconds and max(seconds, _GRACE))
            with Workers(self.options.threads, deadline) as workers, suppress(OutOfTime):
                ledger.examine(workers, chunk=_LOT // 4)
        return self.certified()

    def _search(self, family: Family) -> Monodromy:
        tracker = Tracker(family, self.workers, self._polishes_all)
        bases = self.bases[:, : family.parameters]
        self._searches.append(Monodromy(tracker, bases, self.rng, self._on_batch))
        return self._searches[-1]

    def _ledgers(self, prover: Prover, search: Monodromy) -> list[Ledger]:
        sides = zip(search.solutions, self.bases, strict=True)
        return [Ledger(prover, found, base) for found, base in sides]

    def enter(self, stage: Stage) -> None:
        self.stage = stage
        self._tell_of_batch()

    def _on_batch(self) -> None:
        newest, limit = self._searches[-1], self.options.max_solutions
        self._tell_of_batch()
        if self.fibres.size > limit or newest.size > _SLICE_ALLOWANCE * limit:
            raise TooMany
        ledger = None if self.options.quick else self.fibre_ledgers[0]
        if ledger is not None and len(ledger.found) >= ledger.examined + _LOT:
            self._examine(ledger)

    def _follow_up(self) -> bool:
        """Send the points that came late along many ways, within their search and to the other.

        Loops miss whole sheets of the curve. Such a sheet has points in both the fibre and the
        slice, and they lead to one another far more often than the rest lead to them.
        """
        for search, followed in self._followed.items():
            late = [found.points[n:] for found, n in zip(search.solutions, followed, strict=True)]
            side = int(len(late[1]) > len(late[0]))
            if len(late[side]):
                followed[:] = map(len, search.solutions)
                points = late[side][-_MOST_FOLLOWED:]
                points = points.repeat(max(_FOLLOW_UPS // len(points), _FEWEST_WAYS), axis=0)
                turns = random_complex(self.rng, len(points))
                if search is self.fibres:
                    self.slices.adopt(
                        side, self._pencil.slide_back(points, self.bases[side], turns)
                    )
                else:
                    self.fibres.adopt(side, self._pencil.slide(points, self.bases[side], turns))
                search.scatter(side, points)
                return True
        return False

    def _slide_back(self) -> bool:
        """Slide a fibre to its slice if that has fewer points. For a linear model it lacks some."""
        if self.system.loops_suffice and self.slices.waste < _WASTE_BEFORE_SLIDING_BACK:
            return False
        for side, found in enumerate(self.fibres.solutions):
            waiting = found.points[self._slid_back[side] :]
            if len(waiting) and len(self.slices.solutions[side]) < len(found):
                self._slid_back[side] = len(found)
                ends = self._pencil.slide_back(
                    waiting, self.bases[side], random_complex(self.rng, 1)
                )
                self.slices.adopt(side, ends)
                return True
        return False

    def _slide(self, paths_in_loops: int) -> bool:
        """Slide a slice to its fibre, once extra loops have taken as many paths as that will."""
        if self.system.loops_suffice and self.fibres.waste < _WASTE_BEFORE_SLIDING:
            return False
        for side, found in enumerate(self.slices.solutions):
            waiting = found.points[self._slid[side] :]
            if len(waiting) and sum(self._slid) + len(waiting) <= paths_in_loops:
                self._slid[side] = len(found)
                ends = self._pencil.slide(waiting, self.bases[side], random_complex(self.rng, 1))
                self.fibres.adopt(side, ends)
                return True
        return False
