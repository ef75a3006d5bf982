"""The CoAT paper's two bounds on Γ."""


def gamma_max(cases: int) -> int:
    """Theorem 1: no case base of this size has a higher Γ."""
    return cases * cases * (cases - 1) // 2


def gamma_cls(cases: int) -> float:
    """Theorem 2: the bound for two classes. It holds for any number of unordered classes."""
    return cases**3 / 4
