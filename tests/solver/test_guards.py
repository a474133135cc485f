"""Each guard of a complete count can fail."""

from types import SimpleNamespace

import numpy as np
import pytest
from problems import completed_attempt, graph_problem

from mldegree import LinearModel, Status
from mldegree.models.concentration.problem import LinearProblem
from mldegree.options import Options
from mldegree.solver import counting as native
from mldegree.solver.kernels.balls import SIX_DOUBLES
from mldegree.solver.programs.evaluation import Balls, enclose_outputs
from mldegree.solver.proof import trace
from mldegree.solver.proof.boxes import _WORTH_COMPILING, EFFORTS, BoxTest, repeats
from mldegree.solver.proof.ledger import Ledger, Terms
from mldegree.solver.search.solutions import SolutionSet
from mldegree.solver.system import Family, random_complex
from mldegree.solver.workers import Workers

PROBLEMS = {
    "extremal": graph_problem("bipartite:3,3"),
    "gaussian": graph_problem("cycle:6", "gaussian"),
    "linear": LinearProblem(LinearModel.generic(4, 5)),
}


@pytest.fixture(scope="module", params=PROBLEMS)
def attempt(request):
    return completed_attempt(PROBLEMS[request.param])


def ledger_of(attempt, points):
    found, original = SolutionSet(points.shape[1]), attempt.fibre_ledgers[0]
    found.add(points)
    ledger = Ledger(original.prover, found, original.shared)
    ledger.examine(Workers())
    return ledger


@pytest.mark.parametrize("side", [0, 1])
def test_the_trace_test_refuses_without_any_one_point(attempt, side):
    fibre, cut = attempt.fibre_ledgers[side].terms, attempt.slice_ledgers[side].terms
    assert trace.passes(trace.compare(fibre, cut))
    for keep in ~np.eye(len(fibre.leading), dtype=bool):
        assert trace.refutes(trace.compare(fibre.take(keep), cut))
    for keep in ~np.eye(len(cut.leading), dtype=bool):
        assert trace.refutes(trace.compare(fibre, cut.take(keep)))


def test_the_trace_test_refuses_nothing_at_all_and_a_wide_tolerance(attempt):
    fibre, cut = attempt.fibre_ledgers[0].terms, attempt.slice_ledgers[0].terms
    assert not trace.passes(trace.compare(fibre.take(slice(0)), cut.take(slice(0))))
    blurred = fibre._replace(radius=fibre.radius + 1e-4 * abs(fibre.leading).min())
    assert not trace.passes(trace.compare(blurred, cut))


def test_no_half_of_a_glued_graph_passes_with_any_part_of_the_slice():
    """Two squares on one edge: the solutions are all pairs of one from each."""
    attempt = completed_attempt(graph_problem("grid:2,3"))
    fibre, cut = attempt.fibre_ledgers[0], attempt.slice_ledgers[0].terms
    assert len(fibre) == 16 and len(cut.leading) <= 20
    subset_sums = np.zeros(1, complex)
    for term in cut.leading:
        subset_sums = np.append(subset_sums, subset_sums + term)
    for column in fibre.solutions[0].T.round(8):
        half = np.isin(column, np.unique(column)[:2])
        assert half.sum() == 8
        assert trace.refutes(trace.compare(fibre.terms.take(half), cut))
        assert abs(subset_sums - fibre.terms.leading[half].sum()).min() > 1e-9


def test_a_box_around_a_perturbed_solution_is_refused(attempt):
    test, points = BoxTest(attempt.system), attempt.fibres.solutions[0].points
    for shift, expected in (0, True), (1e-3, False):
        starts = np.hstack([points * (1 + shift), 0 * points])
        results = enclose_outputs(test._program, starts, attempt.fibres.bases[0])
        assert (test._holds(results) == expected).all()


class BesideAPole(Family):
    """1 / (x − p₀ − p₁ − p₂) = p₃."""

    unknowns, parameters, symmetric = 1, 4, 1

    def at(self, tape, x, p):
        inverse = tape.reciprocal(times=[(1, x[0]), *((-1, part) for part in p[:3])])
        return SimpleNamespace(
            residual=lambda: [tape.difference(inverse, p[3])],
            jacobian=lambda: [[tape.sum(minus=[(inverse, inverse)])]],
            guards=list,
        )


def test_a_solution_out_of_reach_of_two_limbs_is_proved_from_three():
    pole, distance = np.array([1, 1e-17, 1e-34], complex), 1e-40
    test, shared = BoxTest(BesideAPole()), np.append(pole, 1 / distance)
    limbs = (pole + [0, 0, distance]).reshape(1, 3, 1)
    assert test.prove(limbs[:, 0], shared, tails=limbs[:, 1:]).proved.all()
    assert not test.prove(limbs[:, 0], shared, tails=limbs[:, 1:2]).proved.any()


def test_copies_and_junk_never_add_to_the_count(attempt):
    points, rng = attempt.fibres.solutions[0].points, np.random.default_rng(0)
    copies, junk = points * (1 + 1e-6), random_complex(rng, 5, points.shape[1]) * 1e6
    ledger = ledger_of(attempt, np.vstack([points, copies, junk, 0 * junk[:1]]))
    assert len(ledger.found) == 2 * len(points) + 6
    np.testing.assert_allclose(ledger.solutions[0], points, rtol=1e-10)


def test_every_precision_encloses_the_same_terms(attempt, monkeypatch):
    monkeypatch.setitem(_WORTH_COMPILING, SIX_DOUBLES, 1)
    ledger, places = attempt.fibre_ledgers[0], np.arange(6)
    boxes = [
        ledger.prover.prove(ledger.found, places, ledger.shared, Workers(), effort)
        for effort in (0, *EFFORTS)
    ]
    *others, sharpest = (Terms.of(each.extras) for each in boxes)
    assert (sharpest.radius < 1e-46 * abs(sharpest.leading)).all()
    for other in others[1:]:
        assert np.median(other.radius / abs(other.leading)) < 1e-28
        assert (other.radius < 1e-11 * others[0].radius).all()
    for other in others:
        for place in places:
            gap = trace.compare(other.take([place]), sharpest.take([place]))
            assert gap.gap <= gap.tolerance


@pytest.mark.parametrize("seed", range(10))
def test_unmarked_discs_are_disjoint(seed):
    rng = np.random.default_rng(seed)
    centres, radii = random_complex(rng, 200), 10 ** rng.uniform(-4, -0.5, 200)
    meets = abs(centres[:, None] - centres) <= radii[:, None] + radii
    marked = repeats(Balls(centres, 0 * centres, radii))
    assert np.array_equal(marked, np.tril(meets, -1).any(axis=1))


def test_sharpening_resolves_far_more_than_double_doubles_hold():
    attempt = completed_attempt(PROBLEMS["gaussian"])
    fibre, cut = attempt.fibre_ledgers[0], attempt.slice_ledgers[0]
    for ledger in fibre, cut:
        ledger.sharpen(1e-42, Workers())
    evidence = trace.compare(fibre.terms, cut.terms)
    assert evidence.gap <= evidence.tolerance < 3e-42


def test_a_count_whose_trace_never_passes_is_only_a_lower_bound(monkeypatch):
    monkeypatch.setattr(trace, "MARGIN", 0.0)
    count = native.count(graph_problem("cycle:5"), Options(time_limit=1))
    assert count.status == Status.LOWER_BOUND and count.value <= 11
