"""Check what docs/trace-line.md proves, for the small atoms of results/census.csv.

The curve of the trace test is irreducible. Its components would have equal degrees, so loops within
its line show that once they connect more than half of the solutions. And the probe tells all
solutions apart. The exit status is 1 if either is not shown for some atom.
"""

import argparse
import csv
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mldegree import Model, Status, as_graph
from mldegree.graphs.atoms import atoms
from mldegree.models.graphical.fill_in import FillInSystem
from mldegree.models.graphical.problem import GraphProblem
from mldegree.models.graphical.start import cover_of
from mldegree.options import Options
from mldegree.solver import counting as native
from mldegree.solver.search.monodromy import Monodromy
from mldegree.solver.search.solutions import SolutionSet
from mldegree.solver.search.tracking import CAREFUL, Tracker, arrived, routes_between
from mldegree.solver.system import random_complex

CENSUS = Path(__file__).parents[1] / "results" / "census.csv"


def connected_share(problem: GraphProblem, moving: set, rng: np.random.Generator) -> float:
    """The largest share of the solutions that triangles in a line of these edges connect."""
    count = native.count(problem, Options(jobs=1))
    assert count.status is Status.COMPLETE
    system, size = FillInSystem(problem, cover_of(problem, count.fibre)), count.value
    tracker, found = Tracker(system), SolutionSet(system.unknowns)
    found.add(count.fibre.solutions)
    base = count.fibre.data[*np.array(system.data_pairs).T]
    direction = random_complex(rng, len(base)) * [pair in moving for pair in system.data_pairs]
    sources, ends = [], []
    for _ in range(40):
        rows, points = np.arange(size), found.points[:size]
        for a, b in pairwise([0, *random_complex(rng, 2) * 10 ** rng.uniform(0, 2), 0]):
            routes = routes_between(base + a * direction, base + b * direction)
            paths = tracker.follow(points, routes, settings=CAREFUL)
            rows, points = rows[arrived(paths)], paths.points[arrived(paths)]
        sources, ends = [*sources, *rows], [*ends, *found.add(points)]
        links = coo_array((np.ones(len(ends)), (sources, ends)), shape=(len(found),) * 2)
        share = np.bincount(connected_components(links, directed=False)[1]).max() / size
        if share > 0.5:
            break
    return share


def separated_share(system: FillInSystem, rng: np.random.Generator) -> float:
    """The number of the probe's values over that of the solutions, on three curved routes."""
    search = Monodromy(Tracker(system), system.base_points(rng), rng)
    search.start(straight_routes=0)
    values = SolutionSet(len(system.probed))
    values.add(search.solutions[0].points[:, system.probed].copy())
    return len(values) / len(search.solutions[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=7, help="the most that an atom has (7)")
    most = parser.parse_args().vertices
    rng, checked, failed = np.random.default_rng(0), 0, 0
    for row in csv.DictReader(CENSUS.read_text().splitlines()):
        graph = as_graph(f"g6:{row['graph6']}")
        if row["emld"] == "1" or len(graph) > most or len(atoms(graph)) > 1:
            continue
        for model in Model:
            problem = GraphProblem(len(graph), tuple(graph.edges), model)
            system = problem.system(rng)
            moving = {problem.edges[at] for at in system.moving}
            shares = connected_share(problem, moving, rng), separated_share(system, rng)
            checked += 1
            if shares[0] <= 0.5 or shares[1] < 1:
                failed += 1
                print(row["graph6"], model, *shares, flush=True)
    print(f"{checked:,} curves, {failed} not shown to be irreducible with a probe that separates")
    sys.exit(int(failed > 0))


if __name__ == "__main__":
    main()
