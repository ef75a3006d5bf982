"""The exact-case memory: a query identical to training cases takes their commonest label."""

import numpy as np
import pandas as pd
from scipy import sparse


class Memory:
    """Cases are matched by a 64-bit fingerprint: two different ones share it about once in 10¹⁹ pairs."""

    def __init__(self, cases: sparse.csr_array) -> None:
        self._groups, fingerprints = pd.factorize(_fingerprints(cases))
        self._fingerprints = pd.Index(fingerprints)

    def count_labels(self, labels: np.ndarray, n_classes: int) -> sparse.csr_array:
        """Count the labels in each group of identical training cases."""
        shape = (len(self._fingerprints), n_classes)
        return sparse.coo_array((np.ones(len(labels), np.int32), (self._groups, labels)), shape=shape).tocsr()

    def find(self, queries: sparse.csr_array) -> np.ndarray:
        """Give each query's group of identical training cases, or −1."""
        return self._fingerprints.get_indexer(_fingerprints(queries))


def _fingerprints(cases: sparse.csr_array) -> np.ndarray:
    """Sum a hash of each atom, wrapping around, so that the atoms' order is of no account."""
    running = np.zeros(cases.nnz + 1, np.uint64)
    np.cumsum(pd.util.hash_array(cases.indices.astype(np.uint64) + 1), out=running[1:])
    return np.diff(running[cases.indptr])
