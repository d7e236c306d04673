"""The sparse factors against LAPACK's dense ones, by each of the two methods."""

import os
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx
from scipy import sparse

from seal_fem.fem import linear


@pytest.fixture(params=[0, np.inf], ids=["frontal", "by rows"])
def method(request, monkeypatch):
    monkeypatch.setattr(linear, "FRONTAL_ENTRIES", request.param)


def indefinite(seed, size=60):
    """Return a matrix that is symmetric neither in its values nor in its pattern."""
    random = np.random.default_rng(seed)
    diagonal = sparse.diags_array(random.choice([-8.0, 8.0], size))
    return sparse.csr_array(sparse.random_array((size, size), density=0.08, rng=random) + diagonal)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.usefixtures("method")
def test_factors_follow_the_values(seed):
    matrix = indefinite(seed)
    lu, right_side = linear.SparseLU(matrix.indptr, matrix.indices, matrix.data), np.arange(60.0)
    for row in range(3):
        lu.values[lu.positions(np.array(row), np.array(row))] *= -1.5
        lu.factorise()
        assert lu.solve(right_side) == approx(np.linalg.solve(matrix.toarray(), right_side))
        assert lu.determinant_sign() == np.linalg.slogdet(matrix.toarray()).sign


@pytest.mark.parametrize("fault", [0.0, np.nan])
@pytest.mark.usefixtures("method")
def test_factors_recover_from_a_singular_matrix(fault):
    matrix = indefinite(0)
    lu, sound = linear.SparseLU(matrix.indptr, matrix.indices, matrix.data), matrix.data.copy()
    for _ in range(2):
        lu.values[: matrix.indptr[1]] = fault
        lu.factorise()
        assert lu.determinant_sign() in (-1, 1)
        assert not np.isfinite(lu.solve(np.ones(60))).all()
        lu.values[:] = sound
        lu.factorise()
        assert matrix @ lu.solve(np.ones(60)) == approx(np.ones(60))


def test_a_script_gets_its_threads_back():
    script = """
from seal_fem.fem import threads
with threads.one_thread():
    print(threads._allowed())
print(threads._allowed())
"""
    variables = os.environ | {"OMP_NUM_THREADS": "3"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=variables, text=True)
    assert printed.split() == ["1", "3"]
