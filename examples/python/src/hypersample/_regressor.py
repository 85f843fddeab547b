"""Pose from one view's features, learned from examples: see docs/regression.md."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._types import File, Floats


class Prediction(NamedTuple):
    poses: Floats  # row, value
    sd: Floats
    outside: NDArray[np.bool_]  # rows whose features are far outside the training data


class Regressor:
    """A mixture of Gaussian process experts, with its dynamics.

    Tables have a row per frame. `sequences` lists the rows at which sequences start.
    """

    def __init__(self, model: _native.Regressor) -> None:
        self._model = model

    @classmethod
    def train(
        cls,
        features: ArrayLike,
        poses: ArrayLike,
        sequences: Sequence[int] = (),
        *,
        training: Literal["best", "shared", "paper", "single"] = "best",
        kernel: Literal["matern", "rbf"] = "matern",
        expert_size: int | None = None,
        sweeps: int | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> "Regressor":
        return cls(
            _native.Regressor.train(
                features, poses, sequences, training, kernel, expert_size, sweeps, seed, threads
            )
        )

    @classmethod
    def read(cls, path: File) -> "Regressor":
        return cls(_native.Regressor.read(path))

    def write(self, path: File) -> None:
        """Writes the model that `hypersample regress` takes."""
        self._model.write(path)

    def predict(
        self,
        features: ArrayLike,
        sequences: Sequence[int] = (),
        *,
        filter: Literal["smooth", "paper", "lds", "none"] = "smooth",
        lag: int | None = None,
    ) -> Prediction:
        return Prediction(*self._model.predict(features, sequences, filter, lag))
