"""A linear map from a history to a user's vector, fitted after training, which serves guests and what-ifs."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from models.data import Interactions

RIDGE = 2.0
_ITERATIONS = 15


def history_matrix(history: Interactions, strengths: np.ndarray) -> sparse.csr_array:
    """A row for each user: the ratings' strengths over the root of their number."""
    values = (strengths / np.sqrt(history.user_counts()[history.users])).astype(np.float32)
    return sparse.csr_array((values, history.items, history.offsets), (history.n_users, history.n_items))


def fit_history_map(histories: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """Ridge regression of the users' vectors on their histories. Conjugate gradients need no item-by-item matrix."""
    wanted = histories.T @ vectors

    def normal(flat: np.ndarray) -> np.ndarray:
        return (histories.T @ (histories @ flat.reshape(wanted.shape))).ravel() + RIDGE * flat

    system = LinearOperator((wanted.size, wanted.size), normal, dtype=np.float32)
    return cg(system, wanted.ravel(), rtol=1e-3, maxiter=_ITERATIONS)[0].reshape(wanted.shape)
