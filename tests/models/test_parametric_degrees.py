"""Degrees of parametric models, against references, the graph engine and other programs."""

import shutil

import networkx as nx
import pytest
import stress_parametric
from parametric_examples import REFERENCE, SMALL
from programs import COMMANDS, run

from mldegree import LinearModel, ParametricModel, as_graph, ml_degree
from mldegree.counts import Check, Stop
from mldegree.ideals.singular_program import has_singular
from mldegree.solver import counting


def discrete(*probabilities):
    return {"probabilities": probabilities}


def toeplitz(a, b, c):
    return {"covariance": [[a, b, c], [b, a, b], [c, b, a]]}


@pytest.fixture
def no_exact_count(monkeypatch):
    """As for a model that is too large for it."""
    monkeypatch.setattr(counting, "_FEW_TERMS", 0)
    monkeypatch.setattr(counting, "_MOST_TERMS", 0)


@pytest.mark.parametrize("name", REFERENCE | SMALL)
def test_references(name):
    model, degree = (REFERENCE | SMALL)[name]
    assert ml_degree(model, seed=1) == degree


@pytest.mark.parametrize("graph", ["cycle:4", "g6:DFw", "a-b,b-c"])
def test_graphs_have_the_graph_engines_degrees(graph):
    assert ml_degree(ParametricModel.mixed(as_graph(graph))) == ml_degree(graph, "gaussian")
    laplacian = nx.to_numpy_array(as_graph(graph), dtype=int).tolist()
    for i, row in enumerate(laplacian):
        row[:] = [f"-{edge}*w{min(i, j)}{max(i, j)}" for j, edge in enumerate(row)]
        row[i] = f"-({' + '.join(row)})"
    assert ml_degree({"laplacian": laplacian}) == ml_degree(graph, "extremal")


def test_a_linear_model_has_two_readings():
    linear = LinearModel.generic(3, 3)
    assert ml_degree(ParametricModel.from_linear(linear, "concentration")) == ml_degree(linear) == 4
    assert str(ml_degree("covariance:generic:3,3")) == "covariance ML degree: 7 (complete)"


@pytest.mark.parametrize(
    ("spec", "degree"),
    [
        ("mixed:1->3,2->4,3<->4", 5),  # seemingly unrelated regressions
        ("mixed:a->b->c,a->c,c->d", 1),  # each regression of a DAG is linear
        ("mixed:1->2->3->4->1", 5),
        ("factor:4,1", 28),
        ("rank:3,3,2", 10),
        ("rank:2,5,1", 1),
        ("brownian:(a,b,c,d)", 21),
        ("toric:0,1,2,3", 3),  # the distinct roots of the sum
        ("toric:0,1,2,3@1,3,3,1", 1),
        ("toric:-2,0,1", 3),
    ],
)
def test_ready_made_models(spec, degree):
    assert ml_degree(spec) == degree


MIXED = {
    "1->3,2->4,3<->4": "digraph {{1,3},{2,4}}, bigraph {{3,4}}",
    "1-2,2->3,3<->4": "graph {{1,2}}, digraph {{2,3}}, bigraph {{3,4}}",
    "1->2,2<->3,3<->4": "digraph {{1,2}}, bigraph {{2,3},{3,4}}",
}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("M2"), reason="M2 is not installed")
@pytest.mark.parametrize("graph", MIXED)
def test_mixed_graphs_agree_with_macaulay2(graph, tmp_path):
    """These graphs are simple and acyclic, so a distribution has one set of parameters.

    Each has a session of its own: in a shared one, the package gave 5 for the second.
    """
    ring = f"gaussianRing mixedGraph({MIXED[graph]})"
    script = f'needsPackage "GraphicalModelsMLE"; print MLdegree {ring};'
    assert ml_degree(f"mixed:{graph}") == int(run(COMMANDS["macaulay2"], script, tmp_path))


@pytest.mark.parametrize(
    ("model", "degree"),
    [
        (discrete(1, 2, 3), 1),
        (discrete("t", "2*t"), 1),
        ({"covariance": [["a/a", 0], [0, 2]]}, 1),
        ({"concentration": [["a", 1], [1, 0]]}, 0),
        ({"covariance": [["a", "b", 0], ["b", 0, 0], [0, 0, "b"]]}, 0),
    ],
)
def test_constant_models_and_degree_zero(model, degree):
    result = ml_degree(model)
    assert result == degree and result.check is Check.EXACT


@pytest.mark.parametrize(
    "entries",
    [
        ("a^3", "b^2*a^5", "c^4 + c"),
        ("a + b + c", "a*b + b*c + a*c", "a*b*c"),
        ("a*d", "b*d + e", "c/(d + 1)"),
        ("(a + 1)^2 - a^2", "(b^2 - 1)/(b - 1)", "c + d - d"),
        ("a + 10^20", "b", "c + 3*10^20"),
        ("10^400*a", "b", "10^-400*c"),
    ],
)
def test_other_parameters_leave_the_degree_alone(entries, no_exact_count):
    assert ml_degree(toeplitz(*entries)) == 3


# A discrete curve has as many critical points as its probabilities and their sum have distinct
# zeros and poles, less two.
HIDING = {
    "nearly symmetric": (discrete("x^2", "x^2 + 1 + 10^-30*x", "x^2 + 3"), 5),
    "two near roots": (discrete("x^12 - 2*(1000*x - 1)^2", 1, "x"), 24),
    "shifted": (discrete("x - 10^9", "x - 10^9 - 1", "x - 10^9 + 2", 1), 3),
    "one constant": (discrete("10^-60/(x^2 + 10^-60*x + 10^-60)", "10^-60*x", "10^-60"), 5),
}


@pytest.mark.parametrize("name", HIDING)
def test_an_exact_count_sees_hidden_solutions(name):
    assert ml_degree(HIDING[name][0]) == HIDING[name][1]


@pytest.mark.parametrize("name", ["nearly symmetric", "two near roots"])
def test_without_it_they_leave_a_bound(name, no_exact_count):
    model, degree = HIDING[name]
    result = ml_degree(model)
    assert result == degree or (result.value < degree and result.stop is Stop.MISSING)


def test_a_search_that_finds_no_seed_ends():
    _, model = stress_parametric.random_model(271)
    assert ml_degree(model, seed=271) == 13


def chain(k):
    """Five hypersurfaces that meet but for 2^(−k²), with no constant other than ±1."""
    walls = ["x + w - 1", "x - w", f"y - x^{k}", f"z - y^{k}"]
    walls.append(f"z + x - 1 + y - x^{k} + w + x*x - x*w")
    return ParametricModel(probabilities=[*walls, *(f"-({wall})" for wall in walls), 1])


def test_the_precision_allows_for_nested_powers():
    """A chain has the degree 4k² − 2k. At 160 bits, 991 passed for complete in place of 992."""
    assert [ml_degree(chain(k)) for k in (2, 3)] == [12, 30]
    assert chain(16).problem().constant_bits(991) >= 2 * 16**2


@pytest.mark.skipif(not has_singular(), reason="Singular is not installed")
@pytest.mark.parametrize("number", range(0, 40, 4))
def test_random_models_agree_with_singular(number):
    _, model = stress_parametric.random_model(number)
    assert ml_degree(model) == stress_parametric.reference_degree(model, seconds=600)
