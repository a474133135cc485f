"""Finds solutions at two base points by carrying each known one back and forth between them.

The routes lead from γ·p₀ to p₁, for several symmetries γ of the family, such as a unit factor. The
solutions at γ·p₀ are known from those at p₀, so any two routes form a loop. This is the monodromy
graph of Duff, Hill, Jensen, Lee, Leykin and Sommars (2019).
"""

from collections.abc import Callable, Mapping
from itertools import product

import numpy as np

from mldegree.solver.kernels.tracker import Paths
from mldegree.solver.programs.evaluation import multiply
from mldegree.solver.search.solutions import SolutionSet, image_program
from mldegree.solver.search.tracking import LADDERS, Tracker, arrived, routes_between
from mldegree.solver.system import Scalings, even_turns, random_complex

# What is known of a solution's path along one route. `_FAILED + k` has failed on k of `LADDERS`.
_UNTRIED, _LINKED, _WAITING, _FAILED = range(4)
# About how many fast paths one path costs on each ladder.
_LADDER_COSTS = np.array([30, 45, 600])
# Retries may take this many times the work of exploring, and this many rounds on credit: while
# nothing hints at hard solutions, and once something does.
_RETRY_SHARE, _RETRY_CREDIT = 0.5, 0.1
_URGENT_RETRY_SHARE, _URGENT_RETRY_CREDIT = 2.0, 1.5
# A batch of retries is about one round of work, but has at least this many paths.
_FEWEST_RETRIES = 8
# What a saved search keeps, besides its solutions and routes.
_COUNTERS = (
    "paths",
    "_closed_routes",
    "_spent_routes",
    "mixes_poorly",
    "is_sampled",
    "fruitful_waste",
    "_has_hard_solutions",
    "_fruitless_paths",
    "_fruitless_retry_work",
    "_work_when_fruitful",
    "_work_per_path",
)
_HARDLY_MOVED = 1e-4  # in t
_SEEDS = 16
# Paths to explore at once. The lanes of a small batch are mostly waiting for its longest path.
_SMALLEST_BATCH, _LARGEST_BATCH = 512, 16384
_MOST_NEW_ROUTES = 32
# One turn in so many explores from any solutions. The others start from this share of the largest.
_TURNS_TO_EXPLORE, _LARGEST_SHARE = 3, 0.05
# If this share of the paths on new routes lead to new solutions, the old routes mix too little.
# Every solution then takes one more, up to a limit.
_RICH_YIELD = 0.02
# A round of paths is one for each solution and this many more, as few solutions mix slowly.
_EXTRA_PATHS = 350
FIRST_ROUTES, _MOST_CLOSED_ROUTES = 3, 5
_BEND = 5.0


def _positions(wanted: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns of the first true entries; `np.nonzero` is ten times slower on a matrix."""
    return np.divmod(np.flatnonzero(wanted)[:most], max(wanted.shape[1], 1))


class Monodromy:
    """`solutions[side]` are those found at `bases[side]`. `on_batch` is called as they grow."""

    def __init__(
        self,
        tracker: Tracker,
        bases: np.ndarray,
        rng: np.random.Generator,
        on_batch: Callable[[], None] = lambda: None,
    ) -> None:
        self.tracker, self.bases, self.rng, self.on_batch = tracker, bases, rng, on_batch
        image = image_program(tracker.family)
        self.solutions = [SolutionSet(tracker.family.unknowns, image) for _ in bases]
        self.paths = self._explorations = 0
        self._has_hard_solutions = False
        self._fruitless_paths = 0  # since the last new solution
        self._work_when_fruitful = self._work_per_path = 0.0
        self._fruitless_retry_work = 0.0
        self.fruitful_waste = 0.0  # all the `waste` that a find has ended
        # By route: what γ multiplies the parameters and the unknowns by, and the bend.
        self._gammas = self._bends = np.empty((0, bases.shape[1]), complex)
        self._unknown_factors = np.empty((0, tracker.family.unknowns), complex)
        self._status = [np.zeros((0, 0), np.int8) for _ in bases]  # by route and solution
        self._closed_routes = 0  # those that every known solution must take
        self._spent_routes = FIRST_ROUTES  # those that exploring is done with
        # Whether new routes found many solutions when last tried, and whether they have been.
        self.mixes_poorly = self.is_sampled = False
        # From each side, batches of (route, source, *paths) that singles could not finish.
        self._waiting: list[list[tuple[np.ndarray, ...]]] = [[] for _ in bases]

    @property
    def size(self) -> int:
        return max(map(len, self.solutions))

    @property
    def balanced(self) -> bool:
        return len(self.solutions[0]) == len(self.solutions[1])

    @property
    def _larger_side(self) -> int:
        return int(len(self.solutions[1]) > len(self.solutions[0]))

    @property
    def patience(self) -> float:
        """The paths since the last new solution, in rounds."""
        return self._fruitless_paths / (self.size + _EXTRA_PATHS)

    @property
    def waste(self) -> float:
        """Like `patience`, but in the work of so many fast paths: retries weigh far more."""
        work = self.tracker.work - self._work_when_fruitful
        return work / self._round_of_work

    @property
    def _round_of_work(self) -> float:
        return self._work_per_path * (self.size + _EXTRA_PATHS)

    def start(self, scalings: Scalings | None = None, straight_routes: int = FIRST_ROUTES) -> None:
        """Find some solutions, and all that the first routes lead to from them.

        Straight routes take 40% fewer steps. But they lie in one plane, where a few solutions of
        some graphs hardly mix with the rest.
        """
        if not len(self._gammas):
            self._seed()
            scalings = scalings or self.tracker.family.scalings(even_turns(self.rng, FIRST_ROUTES))
            self._add_routes(scalings, np.arange(FIRST_ROUTES) >= straight_routes)
        self._closed_routes = max(self._closed_routes, FIRST_ROUTES)
        self._close()
        self._work_per_path = self._work_per_path or max(self.tracker.work / self.paths, 1.0)

    def state(self) -> dict[str, np.ndarray]:
        """All that `restore` needs to go on, as arrays."""
        state = {
            "gammas": self._gammas,
            "factors": self._unknown_factors,
            "bends": self._bends,
            "counters": np.array([getattr(self, name) for name in _COUNTERS], float),
            "work": np.array(self.tracker.work),
        }
        for side, found in enumerate(self.solutions):
            state |= {f"{side}_{name}": array for name, array in found.state().items()}
            state[f"{side}_status"] = self._known(side)
        return state

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """Go on from a `state`, which is not trusted: at worst, a false one wastes time."""
        if len(state["gammas"]):
            self._set_routes(state["gammas"], state["factors"], state["bends"])
        for name, value in zip(_COUNTERS, state["counters"].tolist(), strict=True):
            setattr(self, name, type(getattr(self, name))(value))
        self.tracker.work = float(state["work"])
        for side, found in enumerate(self.solutions):
            if found.restore({name: state[f"{side}_{name}"] for name in found.state()}):
                status = state[f"{side}_status"]
                self._known(side)[:] = np.where(status == _WAITING, _UNTRIED, status)

    def extend(self) -> None:
        """Spend a little more effort, on what is most likely to find a missing solution."""
        if not self.size:
            self._seed()
        elif self.mixes_poorly or not self.is_sampled:
            self._scatter_any()
        elif not self._retry_failures():
            self._explorations += 1
            if self._explorations % _TURNS_TO_EXPLORE and self.size >= _SMALLEST_BATCH:
                self._scatter_largest()
            else:
                self._explore()
        self._close()

    def adopt(self, side: int, points: np.ndarray) -> None:
        """Take in solutions that were found by other means."""
        before = len(self.solutions[side])
        self.solutions[side].add(points)
        self._count_paths(0, fruitful=len(self.solutions[side]) > before)
        self._close()

    def scatter(self, side: int, points: np.ndarray) -> None:
        """Send each of these solutions to the other side, along a random route of its own."""
        gammas, factors, _ = self.tracker.family.scalings(self.rng.random(len(points)))
        bends = _BEND * random_complex(self.rng, len(points), self.bases.shape[1])
        routes = routes_between(gammas * self.bases[side], self.bases[1 - side], bends)
        paths = self.tracker.carry(points * factors, routes, np.arange(len(points)))
        self._count_paths(len(points), fruitful=False)
        self.adopt(1 - side, paths.points[arrived(paths)])

    def _add_routes(self, scalings: Scalings, curved: np.ndarray) -> None:
        bends = _BEND * curved[:, None] * random_complex(self.rng, *scalings.parameters.shape)
        old, new = (self._gammas, self._unknown_factors, self._bends), (*scalings[:2], bends)
        self._set_routes(*map(np.vstack, zip(old, new, strict=True)))

    def _set_routes(self, gammas: np.ndarray, factors: np.ndarray, all_bends: np.ndarray) -> None:
        self._gammas, self._unknown_factors, self._bends = gammas, factors, all_bends
        forth, back = gammas, gammas.conj()
        bends = [self._bends, back * self._bends] if self._bends.any() else [None, None]
        self._routes = [
            routes_between(forth * self.bases[0], self.bases[1], bends[0]),
            routes_between(back * self.bases[1], self.bases[0], bends[1]),
        ]

    def _known(self, side: int) -> np.ndarray:
        """The status of every path from one side, as a view that can be written to."""
        status, routes, size = self._status[side], len(self._gammas), len(self.solutions[side])
        if status.shape[0] < routes or status.shape[1] < size:
            kept = status[:, :size]
            self._status[side] = np.zeros((routes, 2 * size), np.int8)
            self._status[side][: kept.shape[0], : kept.shape[1]] = kept
        return self._status[side][:, :size]

    def _seed(self) -> None:
        points, parameters = self.tracker.family.start_pairs(self.rng, _SEEDS)
        routes = routes_between(parameters, self.bases[0])
        paths = self.tracker.carry(points, routes, np.arange(_SEEDS))
        self.solutions[0].add(paths.points[arrived(paths)])
        self._count_paths(_SEEDS, fruitful=self.size > 0)

    def _close(self) -> None:
        """Take every known solution along the closed routes, and finish the slow paths last."""
        while True:
            carried = [self._carry_untried(side) for side in (0, 1)]
            if not any(carried) and not self._finish(0) and not self._finish(1):
                return

    def _carry_untried(self, side: int) -> bool:
        untried = self._known(side)[: self._closed_routes] == _UNTRIED
        route, source = _positions(untried, _LARGEST_BATCH)
        if len(route):
            self._carry(side, route, source)
        return bool(len(route))

    def _explore(self) -> None:
        """Send some solutions along the newest routes, the least connected first."""
        side = self._larger_side
        if not (self._known(side)[self._spent_routes :] == _UNTRIED).any():
            self._spent_routes = len(self._gammas)
            count = np.clip(_SMALLEST_BATCH // self.size, 1, _MOST_NEW_ROUTES)
            scalings = self.tracker.family.scalings(self.rng.random(count))
            self._add_routes(scalings, np.ones(count, bool))
        known = self._known(side)
        route, source = _positions(known[self._spent_routes :] == _UNTRIED)
        order = np.argsort((known == _LINKED).sum(axis=0)[source], kind="stable")
        chosen = order[: np.clip(self.size // 4, _SMALLEST_BATCH, _LARGEST_BATCH)]
        self._carry(side, self._spent_routes + route[chosen], source[chosen])

    def _scatter_any(self) -> None:
        """See how much a few random routes find, which in a long cycle is most of the solutions."""
        side = self._larger_side
        points, before = self.solutions[side].points, len(self.solutions[1 - side])
        paths = np.clip(len(points) // 16, _SMALLEST_BATCH // 4, _LARGEST_BATCH)
        self.scatter(side, points[self.rng.integers(len(points), size=paths)])
        self.is_sampled = True
        self.mixes_poorly = len(self.solutions[1 - side]) - before > _RICH_YIELD * paths
        if self.mixes_poorly and self._closed_routes < _MOST_CLOSED_ROUTES:
            self._add_routes(self.tracker.family.scalings(self.rng.random(1)), np.ones(1, bool))
            self._closed_routes = self._spent_routes = len(self._gammas)

    def _scatter_largest(self) -> None:
        """The solutions that loops miss are far more often next to these than to others."""
        points = self.solutions[self._larger_side].points
        paths = np.clip(len(points) // 8, _SMALLEST_BATCH, _LARGEST_BATCH)
        ranks = len(points) * _LARGEST_SHARE * self.rng.random(paths) ** 2
        largest_first = np.argsort(-np.median(np.abs(points), axis=1))
        self.scatter(self._larger_side, points[largest_first[ranks.astype(int)]])

    def _retry_failures(self) -> bool:
        """Retry the failures of the route that has the cheapest, if their turn has come.

        Once all paths on one route are linked, the failures on the others rarely lead anywhere
        new. Hard solutions come in clusters, so one that is found or missed is cause to try more.
        """
        share, credit = _RETRY_SHARE, _RETRY_CREDIT
        if self._has_hard_solutions or not self.balanced:
            share, credit = _URGENT_RETRY_SHARE, _URGENT_RETRY_CREDIT
        retried = self._fruitless_retry_work / self._round_of_work
        allowance = credit + share * (self.waste - retried) - retried
        groups = self._failures()
        if not groups:
            return False
        cost, ladder, side, first_route = min(groups)
        if allowance < min(cost / (self.size + _EXTRA_PATHS), 1):
            return False
        route, source = _positions(self._known(side) == _FAILED + ladder)
        # Paths of other routes ride along in the lanes that would stay empty.
        order = np.argsort(route != first_route, kind="stable")
        most = min(
            (self.size + _EXTRA_PATHS) // _LADDER_COSTS[ladder], (route == first_route).sum()
        )
        chosen = order[: max(most, _FEWEST_RETRIES)]
        size, work = len(self.solutions[1 - side]), self.tracker.work
        self._carry_with_care(side, route[chosen], source[chosen], ladder)
        if len(self.solutions[1 - side]) > size:
            self._has_hard_solutions = True
        else:
            self._fruitless_retry_work += self.tracker.work - work
        return True

    def _failures(self) -> list[tuple[int, int, int, int]]:
        """(cost, ladder, side, route) for each group of paths that can be tried again."""
        groups = []
        for side, (ladder, cost) in product((0, 1), enumerate(_LADDER_COSTS)):
            counts = np.count_nonzero(self._known(side) == _FAILED + ladder, axis=1)
            groups += [
                (cost * max(counts[route], _FEWEST_RETRIES), ladder, side, route)
                for route in np.flatnonzero(counts).tolist()
            ]
        return groups

    def _carry(self, side: int, route: np.ndarray, source: np.ndarray) -> None:
        starts = self.solutions[side].points[source] * self._factors(side, route)
        paths = self.tracker.rush(starts, self._routes[side], route)
        slow = paths.times < 1
        if slow.any():
            self._waiting[side].append(tuple(column[slow] for column in (route, source, *paths)))
        self._record(side, route, source, paths, np.where(slow, _WAITING, _FAILED), len(route))
        if sum(len(batch[0]) for batch in self._waiting[side]) > _LARGEST_BATCH:
            self._finish(side)

    def _finish(self, side: int) -> bool:
        """Follow the waiting paths in doubles, unless they were linked from their other end."""
        batches, self._waiting[side] = self._waiting[side], []
        if not batches:
            return False
        route, source, *columns = map(np.concatenate, zip(*batches, strict=True))
        rows = self._known(side)[route, source] == _WAITING
        if not rows.any():
            return False
        route, source = route[rows], source[rows]
        begun = Paths(*(column[rows] for column in columns))
        paths = self.tracker.finish(begun, self._routes[side], route)
        self._record(side, route, source, paths, _FAILED, new_paths=0)
        # Near a pole, singles can stray from a path unawares. Doubles then cannot go on from there.
        strayed = ~arrived(paths) & (begun.times > 0) & (paths.times < begun.times + _HARDLY_MOVED)
        if strayed.any():
            route, source = route[strayed], source[strayed]
            starts = self.solutions[side].points[source] * self._factors(side, route)
            again = self.tracker.follow(starts, self._routes[side], route)
            self._record(side, route, source, again, _FAILED, new_paths=0)
        return True

    def _carry_with_care(
        self, side: int, route: np.ndarray, source: np.ndarray, ladder: int
    ) -> None:
        origin = self.solutions[side]
        low = origin.tails(source, limbs=1)[:, 0]
        starts = multiply(origin.points[source], low, self._factors(side, route))
        paths = self.tracker.persist(
            starts.high, self._routes[side], route, LADDERS[ladder], starts.low[:, None]
        )
        self._record(side, route, source, paths, _FAILED + ladder + 1, len(route))

    def _factors(self, side: int, route: np.ndarray) -> np.ndarray:
        """What takes a solution at a base point to one at the start of each route."""
        return (self._unknown_factors.conj() if side else self._unknown_factors)[route]

    def _record(
        self,
        side: int,
        route: np.ndarray,
        source: np.ndarray,
        paths: Paths,
        failure: np.ndarray | int,
        new_paths: int,
    ) -> None:
        destination, good = self.solutions[1 - side], arrived(paths)
        before = len(destination)
        places = destination.add(paths.points[good], paths.tails[good])
        self._known(side)[route, source] = np.where(good, _LINKED, failure)
        self._known(1 - side)[route[good], places] = _LINKED
        self._count_paths(new_paths, fruitful=len(destination) > before)

    def _count_paths(self, paths: int, fruitful: bool) -> None:
        self.paths += paths
        self._fruitless_paths = 0 if fruitful else self._fruitless_paths + paths
        if fruitful:
            if self._work_per_path:
                self.fruitful_waste += self.waste
            self._work_when_fruitful, self._fruitless_retry_work = self.tracker.work, 0.0
        self.on_batch()
