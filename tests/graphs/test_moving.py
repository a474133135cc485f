"""The curve of the trace test is irreducible: loops within its line connect the solutions."""

import csv

import networkx as nx
import numpy as np
import pytest
from irreducibility import connected_share, separated_share
from places import ROOT
from problems import graph_problem

from mldegree import ml_degree
from mldegree.graphs.atoms import atoms
from mldegree.graphs.masks import neighbour_masks
from mldegree.graphs.moving import moving_edges, suffices
from mldegree.graphs.trace_line import TraceLine
from mldegree.graphs.vanishing_row import VanishingRows
from mldegree.models.graphical.fill_in import FillInSystem

ATOMS = csv.DictReader((ROOT / "tests" / "data" / "atoms.csv").read_text().splitlines())
SPECS = [f"g6:{row['graph6']}" for row in ATOMS] + ["grid:2,4", "grid:3,3", "prism:4", "cycle:8"]


@pytest.mark.slow
@pytest.mark.parametrize("model", ["extremal", "gaussian"])
@pytest.mark.parametrize("spec", SPECS)
def test_the_chosen_edges_connect_the_solutions_and_the_probe_separates_them(spec, model):
    problem, rng = graph_problem(spec, model), np.random.default_rng(0)
    system = problem.system(rng)
    assert connected_share(problem, {problem.edges[at] for at in system.moving}, rng) > 0.5
    assert separated_share(system, rng) == 1


def glued_at_random(seed):
    graph = nx.connected_watts_strogatz_graph(7, 2 + 2 * (seed % 2), 0.6, seed=seed)
    rng = np.random.default_rng(seed)
    for _ in range(seed % 3):
        size = len(graph)
        i, j = list(graph.edges)[rng.integers(len(graph.edges))]
        nx.add_path(graph, [i, *range(size, size + rng.integers(1, 4)), j])
    pieces = map(graph.subgraph, atoms(graph))
    return graph, [atom for atom in pieces if not nx.is_chordal(atom)], rng


@pytest.mark.parametrize("is_extremal", [False, True])
@pytest.mark.parametrize("seed", range(30))
def test_the_point_rule_passes_no_edge_that_misses_an_atom(seed, is_extremal):
    graph, hard, rng = glued_at_random(seed)
    neighbours = neighbour_masks(len(graph), graph.edges)
    rule = VanishingRows(neighbours, is_extremal, rng).fits
    for vertex, end in graph.to_directed().edges:
        is_in_all = all(atom.has_edge(vertex, end) for atom in hard)
        assert is_in_all or not suffices(neighbours, vertex, 1 << end, rule)


def test_the_point_rule_passes_an_edge_that_the_other_rules_do_not():
    problem, rng = graph_problem("bipartite:3,4", "gaussian"), np.random.default_rng(0)
    neighbours, edge = neighbour_masks(problem.vertices, problem.edges), problem.edges[0]
    rules = (lambda *_: False), VanishingRows(neighbours, False, rng).fits
    ways = edge, edge[::-1]
    passed = [any(suffices(neighbours, v, 1 << w, rule) for v, w in ways) for rule in rules]
    assert passed == [False, True]
    assert connected_share(problem, {edge}, rng) > 0.5


def test_the_probe_of_one_square_does_not_separate_the_solutions_of_two():
    squares = nx.compose(nx.cycle_graph([0, 1, 2, 3]), nx.cycle_graph([0, 4, 5, 6]))
    problem, rng = graph_problem(squares), np.random.default_rng(0)
    chosen = problem.system(rng)
    too_few = FillInSystem(problem, chosen.cover, TraceLine((), chosen.fill[:1]))
    assert (separated_share(too_few, rng), separated_share(chosen, rng)) == (0.25, 1)


def test_one_edge_does_not_for_two_squares_that_share_a_vertex():
    squares = nx.compose(nx.cycle_graph([0, 1, 2, 3]), nx.cycle_graph([0, 4, 5, 6]))
    assert connected_share(graph_problem(squares), {(1, 2)}, np.random.default_rng(0)) == 0.25


@pytest.mark.parametrize(
    ("other", "degree"),
    [(nx.cycle_graph(5), 5 * 17), (nx.path_graph(2), 5), (nx.empty_graph(2), 5)],
)
def test_a_disconnected_graph_is_solved_whole(other, degree):
    result = ml_degree(nx.disjoint_union(nx.cycle_graph(4), other), "gaussian", reduce=False)
    assert (result.value, result.status) == (degree, "complete")


@pytest.mark.parametrize("seed", range(100))
def test_every_atom_but_a_clique_has_a_moving_edge(seed):
    graph, hard, rng = glued_at_random(seed)
    moving = moving_edges(len(graph), graph.edges, rng)
    assert bool(moving) == bool(hard)
    assert all(graph.has_edge(*edge) for edge in moving)
    assert all(any(atom.has_edge(*edge) for edge in moving) for atom in hard)


@pytest.mark.parametrize("model", ["extremal", "gaussian"])
def test_large_blocks_with_few_unknowns(model):
    """Universal vertices leave the Gaussian degree of the octahedron."""
    graph = nx.complete_graph(40)
    graph.remove_edges_from([(0, 1), (2, 3), (4, 5)])
    assert (
        ml_degree(graph, model, reduce=False) == ml_degree(nx.octahedral_graph(), "gaussian").value
    )
