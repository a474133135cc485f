import numpy as np
import pytest
from flint import fmpq_mat
from scipy.linalg import circulant, toeplitz
from scipy.sparse.csgraph import connected_components

from mldegree import LinearModel, ml_degree, variety_degree
from mldegree.algebra.splitting import MEMBERS, splitting_basis
from mldegree.models.concentration.system import LinearSystem


def symmetric_circulant(row):
    return circulant(row) + circulant(row).T


def general(row):
    square = np.random.default_rng(row).integers(1, 1000, (len(row), len(row)))
    return square + square.T


def block_sizes(build, size, seed):
    rng = np.random.default_rng(seed)
    *members, other = (build(rng.integers(1, 2**20, size)) for _ in range(MEMBERS + 1))
    basis = splitting_basis([fmpq_mat(member.tolist()) for member in members])
    if basis is None:
        return [size]
    assert np.linalg.matrix_rank(basis) == size
    return sorted(np.bincount(connected_components(basis.T @ other @ basis)[1]))


@pytest.mark.parametrize("seed", range(5))
def test_symmetries_give_blocks(seed):
    assert block_sizes(toeplitz, 7, seed) == [3, 4]
    assert block_sizes(symmetric_circulant, 6, seed) == [1, 1, 2, 2]
    assert block_sizes(general, 5, seed) == [5]


@pytest.mark.parametrize("count", [ml_degree, variety_degree])
def test_blocks_change_no_degree(count, monkeypatch):
    model = LinearModel.from_pattern([[f"c{abs(i - j)}" for j in range(6)] for i in range(6)])
    in_blocks = count(model)
    monkeypatch.setattr(LinearSystem, "split", lambda *_: None)
    assert in_blocks.complete and count(model) == in_blocks.value
