"""The training cases as a hypergraph: its partition into blocks, and the projection of any case on them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from coat_core.hcbr.atoms import incidence
from coat_core.jit import kernel


@dataclass
class Hypergraph:
    """`cases[x, a]` says that case x holds atom a. Atoms share a block when they occur in exactly the same cases."""

    cases: sparse.csr_array
    block_of: np.ndarray

    @classmethod
    def build(cls, cases: sparse.csr_array) -> "Hypergraph":
        return cls(cases, _split_blocks(cases.indptr, cases.indices, np.zeros(cases.shape[1], np.int32)))

    @property
    def sizes(self) -> np.ndarray:
        """|e|, the number of atoms in each block."""
        return np.bincount(self.block_of)

    def with_cases(self, new: sparse.csr_array) -> "Hypergraph":
        """Add cases, splitting only the blocks that they partly cover. Their new atoms start as one more block."""
        old = self.cases
        start = np.pad(self.block_of, (0, new.shape[1] - old.shape[1]), constant_values=len(self.sizes))
        widened = sparse.csr_array((old.data, old.indices, old.indptr), shape=(old.shape[0], new.shape[1]))
        return Hypergraph(sparse.vstack([widened, new], format="csr"), _split_blocks(new.indptr, new.indices, start))

    def with_atoms(self, rows: np.ndarray, extra: sparse.csr_array) -> "Hypergraph":
        """Add the atoms of `extra[i]` to case `rows[i]`. That can merge blocks too, so splitting is not enough."""
        old, new = self.cases.tocoo(), extra.tocoo()
        pairs = np.concatenate([old.row, rows[new.row].astype(old.row.dtype)]), np.concatenate([old.col, new.col])
        return Hypergraph.build(incidence(*pairs, (old.shape[0], new.shape[1])))

    def project(self, cases: sparse.csr_array) -> sparse.csr_array:
        """w(e, x) = |x ∩ e| / |K(x)|, as a cases × blocks matrix. A case with no known atom has an empty row."""
        n_blocks = len(self.sizes)
        parts = _project(cases.indptr, cases.indices, self.block_of, n_blocks)
        return sparse.csr_array(parts, shape=(cases.shape[0], n_blocks))


@kernel
def _split_blocks(starts: np.ndarray, atoms: np.ndarray, block_of: np.ndarray) -> np.ndarray:
    """Partition refinement: each case moves the atoms that it holds out of every block that it only partly covers."""
    block_of = block_of.copy()
    size = np.zeros(len(block_of), np.int32)
    n_blocks = 0
    for block in block_of:
        size[block] += 1
        n_blocks = max(n_blocks, block + 1)
    covered = np.zeros(len(block_of), np.int32)
    moves_to = np.zeros(len(block_of), np.int32)
    for case in range(len(starts) - 1):
        if n_blocks == len(block_of):
            break
        for i in range(starts[case], starts[case + 1]):
            covered[block_of[atoms[i]]] += 1
        for i in range(starts[case], starts[case + 1]):
            block = block_of[atoms[i]]
            if covered[block] == size[block]:
                moves_to[block] = block
            elif covered[block] > 0:
                moves_to[block] = n_blocks
                size[n_blocks] = covered[block]
                size[block] -= covered[block]
                n_blocks += 1
            covered[block] = 0
            block_of[atoms[i]] = moves_to[block]
    return block_of


@kernel
def _project(
    starts: np.ndarray, atoms: np.ndarray, block_of: np.ndarray, n_blocks: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    weights = np.zeros(len(atoms))
    blocks = np.empty_like(atoms)
    block_starts = np.zeros_like(starts)
    slot = np.full(n_blocks, -1)
    used = 0
    for case in range(len(starts) - 1):
        for i in range(starts[case], starts[case + 1]):
            block = block_of[atoms[i]]
            if slot[block] < block_starts[case]:
                slot[block] = used
                blocks[used] = block
                used += 1
            weights[slot[block]] += 1
        for i in range(block_starts[case], used):
            weights[i] /= starts[case + 1] - starts[case]
        block_starts[case + 1] = used
    return weights[:used], blocks[:used], block_starts
