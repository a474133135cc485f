"""The trace test may move one datum, and read one ratio, only where that is valid."""

import numpy as np
import pytest

from mldegree import ParametricModel, ml_degree
from mldegree.models.sources import statistical_model
from mldegree.solver import counting
from mldegree.solver.attempt import Attempt


def system_of(model, seed=0):
    rng = np.random.default_rng(seed)
    system = statistical_model(model).problem().system(rng)
    system.narrow(rng)
    return system


def arrangement(*lines):
    """Probabilities that sum to 1, so that the degree is the number of bounded regions."""
    entries = [f"({a})*x + ({b})*y + ({c})" for a, b, c in lines]
    return ParametricModel(probabilities=[*entries, *(f"-({entry})" for entry in entries), 1])


@pytest.fixture
def no_exact_count(monkeypatch):
    monkeypatch.setattr(counting, "_FEW_TERMS", 0)
    monkeypatch.setattr(counting, "_MOST_TERMS", 0)


@pytest.mark.parametrize(("spec", "degree"), [("brownian:(a,b,c,d,e)", 51), ("correlation:4", 109)])
def test_one_variance_is_enough(spec, degree, no_exact_count):
    assert len(system_of(spec).moving) == 1
    assert ml_degree(spec) == degree


def test_a_second_attempt_moves_all_the_data(monkeypatch, no_exact_count):
    complete, moved = Attempt.complete, []

    def fail_at_first(attempt, effort):
        moved.append(len(attempt.system.moving))
        return complete(attempt, effort) if len(moved) > 1 else ()

    monkeypatch.setattr(Attempt, "complete", fail_at_first)
    assert ml_degree("correlation:4") == 109
    assert moved == [1, 11]


def test_the_sample_size_of_a_cone_is_not():
    """It only rescales each solution, so its curve falls into lines."""
    assert not system_of("toeplitz:4").suffices({0: 1})
    assert system_of("correlation:3").suffices({0: 1})


def test_no_datum_is_enough_for_independent_blocks(no_exact_count):
    rows = [[1, "a", 0, 0], ["a", 1, 0, 0], [0, 0, 1, "b"], [0, 0, "b", 1]]
    system = system_of({"covariance": rows})
    assert not any(system.suffices({datum: 1}) for datum in range(1, system.parameters))
    assert ml_degree({"covariance": rows}) == 3 * 3


def test_no_count_is_enough_for_a_product_of_arrangements(no_exact_count):
    entries = [entry for t in "xy" for entry in (t, f"1 - {t}", f"2 - {t}", f"1 + {t}")]
    system = system_of({"probabilities": entries})
    assert system.ratio is None and len(system.moving) == system.parameters
    assert ml_degree({"probabilities": entries}) == 3 * 3


def test_a_ratio_is_not_read_where_signs_could_fool_it(no_exact_count):
    """Nothing here is positive, and x → −x changes only the signs of two probabilities."""
    model = {"probabilities": ["x", "-x", "x^2 - 1", "2 - x^2", "x^2 + 3", "-x^2"]}
    assert system_of(model).ratio is None
    assert ml_degree(model) == 8 - 2  # the line less 7 zeros and infinity


@pytest.mark.parametrize("seed", range(6))
def test_a_tiny_triangle_is_not_missed(seed, no_exact_count):
    """Three of five lines have long coefficients and determinant ±1, and so all but meet."""
    n = 2**12 - seed
    lines = [(n, n + 1, n + 1), (n - 1, n, n), (n + 1, n + 2, n + 3), (1, -3, 2), (3, 1, -5)]
    model = arrangement(*lines)
    result = ml_degree(model, seed=seed)
    assert len(system_of(model, seed).moving) == 1
    assert result == 6 or (result.value < 6 and not result.complete)
