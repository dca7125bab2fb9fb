"""Multi-label rows for tests."""

import numpy as np

NAMES = ["billing", "bug", "late delivery", "praise", "safety"]


def simulate(seed, rows=400):
    """Give a truth whose labels go together, and a worse and a better run's scores."""
    random = np.random.default_rng(seed)
    latent = random.normal(size=(rows, len(NAMES))) + random.normal(size=(rows, 1))
    truth = latent > [0.7, 1, 1.3, 1.6, 2.1]
    logits = [4 * truth - 2.2 + random.normal(0, noise, truth.shape) for noise in (1.8, 1.2)]
    return truth, [(1 / (1 + np.exp(-own))).round(5) for own in logits]


def lists(flags, names=NAMES):
    return [[names[index] for index in np.flatnonzero(row)] for row in flags]
