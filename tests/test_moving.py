"""The curve of the trace test is irreducible: loops within its line connect the solutions.

Its components would have equal degrees, so it is enough to connect more than half of them.
"""

import csv
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from problems import completed_attempt, graph_problem
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mldegree.graphs.atoms import atoms
from mldegree.graphs.moving import moving_edges
from mldegree.homotopy.system import random_complex
from mldegree.homotopy.tracking import CAREFUL, Tracker, arrived, routes_between

ATOMS = csv.DictReader((Path(__file__).parent / "data" / "atoms.csv").read_text().splitlines())
SPECS = [f"g6:{row['graph6']}" for row in ATOMS] + ["grid:2,4", "grid:3,3", "prism:4", "cycle:8"]


def share_connected_over_the_line(attempt, moving, loops=40):
    """Carry the fibre round triangles in a line that moves these parameters."""
    rng, tracker = np.random.default_rng(0), Tracker(attempt.system)
    found, base = attempt.fibres.solutions[0], attempt.fibres.bases[0]
    size, direction = len(found), random_complex(rng, len(base)) * np.isin(range(len(base)), moving)
    sources, ends = [], []
    for _ in range(loops):
        corners = [0, *random_complex(rng, 2) * 10 ** rng.uniform(0, 2), 0]
        rows, points = np.arange(size), found.points[:size]
        for a, b in zip(corners, corners[1:], strict=False):
            routes = routes_between(base + a * direction, base + b * direction)
            paths = tracker.follow(points, routes, settings=CAREFUL)
            rows, points = rows[arrived(paths)], paths.points[arrived(paths)]
        sources, ends = [*sources, *rows], [*ends, *found.add(points)]
        links = coo_array((np.ones(len(ends)), (sources, ends)), shape=(size, size))
        share = np.bincount(connected_components(links, directed=False)[1]).max() / size
        if share > 0.5:
            break
    return share


@pytest.mark.parametrize("model", ["extremal", "gaussian"])
@pytest.mark.parametrize("spec", SPECS)
def test_the_chosen_edges_connect_the_solutions(spec, model):
    attempt = completed_attempt(graph_problem(spec, model))
    assert share_connected_over_the_line(attempt, attempt.system.moving) > 0.5


def test_one_edge_does_not_for_two_squares_that_share_a_vertex():
    squares = nx.compose(nx.cycle_graph([0, 1, 2, 3]), nx.cycle_graph([0, 4, 5, 6]))
    attempt = completed_attempt(graph_problem(squares))
    assert len(attempt.system.moving) == 2
    assert share_connected_over_the_line(attempt, attempt.system.moving[:1]) == 0.25


@pytest.mark.parametrize("seed", range(100))
def test_every_atom_but_a_clique_has_a_moving_edge(seed):
    graph = nx.connected_watts_strogatz_graph(7, 2 + 2 * (seed % 2), 0.6, seed=seed)
    rng = np.random.default_rng(seed)
    for _ in range(seed % 3):
        size = len(graph)
        i, j = list(graph.edges)[rng.integers(len(graph.edges))]
        nx.add_path(graph, [i, *range(size, size + rng.integers(1, 4)), j])
    moving = moving_edges(len(graph), graph.edges, rng)
    hard = [graph.subgraph(atom) for atom in atoms(graph)]
    hard = [atom for atom in hard if not nx.is_chordal(atom)]
    assert bool(moving) == bool(hard)
    assert all(graph.has_edge(*edge) for edge in moving)
    assert all(any(atom.has_edge(*edge) for edge in moving) for atom in hard)
