"""Generated tables that several test files use."""

import numpy as np
import pandas as pd


def sorted_table(rows, shares, seed=0):
    """Sorted by class, with one informative column and one loud one."""
    y = np.repeat(np.arange(len(shares)), np.multiply(shares, rows).astype(int))
    X = np.random.default_rng(seed).normal(size=(len(y), 3)) * [1, 30, 1]
    X[:, 0] += 2 * y
    return X, y


def noise_with_outcomes(rows=150, columns=60):
    """Nothing predicts these classes, but a learned measure has enough columns to memorise them."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    return X, pd.Series(random.permutation(rows) % 2, name="side")


def visits(patients=40, each=4):
    """A patient's rows lie close together, and the outcome has nothing to do with the columns."""
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(patients), each)
    X = random.normal(size=(patients, 4))[who] + random.normal(0, 0.05, (len(who), 4))
    frame = pd.DataFrame(X, columns=list("abcd")).assign(who=[f"P{i}" for i in who], ill=np.where(who % 2, "yes", "no"))
    return frame.sample(frac=1, random_state=0, ignore_index=True)


def walks(rows=300):
    """Unrelated random walks: adjacent days look alike, and the past says nothing of the future."""
    steps = np.random.default_rng(0).normal(size=(rows, 5))
    return pd.DataFrame(steps.cumsum(axis=0), columns=[*"abcd", "level"])


def copied_noise(times=3):
    X, y = noise_with_outcomes(100, 4)
    rows = np.arange(100 * times) % 100
    return X.iloc[rows].reset_index(drop=True), y.iloc[rows].reset_index(drop=True)


def loans(rows, seed=0, cut=0.0):
    """Debt raises the risk of a default, and `savings` follows income. A `cut` of 2 makes defaults rare."""
    random = np.random.default_rng(seed)
    income, debt, luck = random.normal(size=(3, rows))
    X = pd.DataFrame(
        {
            "income": (50 + 10 * income).round(2),
            "debt": (20 + 5 * debt).round(2),
            "savings": (income + 0.5 * random.normal(size=rows)).round(3),
            "town": random.choice(["Ayr", "Ely", "Hull"], rows),
        }
    )
    return X, pd.Series(np.where(debt - 0.4 * income + 0.6 * luck > cut, "default", "repaid"), name="fate")


def houses(rows, seed=0):
    """Prices have a long tail, and dear houses vary more."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"area": random.normal(100, 20, rows).round(1), "age": random.integers(80, size=rows)})
    return X, pd.Series(np.exp(0.03 * X["area"] - 0.005 * X["age"] + random.normal(0, 0.2, rows)), name="price")
