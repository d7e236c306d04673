"""The numbering of unknowns and the pattern of their matrix, against dense assembly."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from seal_fem.fem.meshing import SizeField, uniform_mesh
from seal_fem.fem.pattern import Pattern
from seal_fem.geometry.outline import Outline

NODES, COMPONENTS = np.r_[:6, :6, :3], np.repeat([0, 1, 2], [6, 6, 3])


@settings(derandomize=True, max_examples=10, deadline=None)
@given(size=st.floats(0.4, 2.0), seed=st.integers(0, 99))
def test_entries_add_up_to_the_dense_matrix(size, seed):
    random, mesh = np.random.default_rng(seed), uniform_mesh(Outline.circle((5.0, 0.0), 2.0), size)
    pattern = Pattern(random.permutation(len(mesh.points))[mesh.cells], NODES, COMPONENTS)
    count = 2 * len(mesh.points) + mesh.corner_count
    assert np.unique(pattern.dofs).tolist() == list(range(count))

    rows, columns = np.divmod(random.permutation(15 * 15), 15)
    values, dense = random.uniform(1, 2, (len(mesh.cells), len(rows))), np.zeros((count, count))
    np.add.at(dense, (pattern.dofs[:, rows], pattern.dofs[:, columns]), values)
    np.add.at(pattern.matrix.data, pattern.entries(rows, columns), values)
    matrix = pattern.matrix.to_scipy()
    assert matrix.has_canonical_format and matrix.data.all()
    np.testing.assert_allclose(matrix.toarray(), dense)


def test_a_size_field_of_many_sources():
    random = np.random.default_rng(0)
    sources, places = random.normal(size=(2, 300, 2))
    sizes = random.uniform(0.01, 0.2, 300)
    graded = sizes + 0.5 * np.linalg.norm(places[:, None] - sources, axis=2)
    assert SizeField(sources, sizes, 0.3).at(places) == approx(graded.min(axis=1).clip(max=0.3))
