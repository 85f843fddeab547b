"""Names for the types in signatures, and the spelling of arguments."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
File: TypeAlias = Union[str, "os.PathLike[str]"]
Files: TypeAlias = Union[File, Sequence[File]]
# A folder, or an array for each camera: in the calibration's order, or by name.
Views: TypeAlias = Union[File, ArrayLike, Sequence[ArrayLike], Mapping[str, ArrayLike]]
# The name of a known layout, or the name of each point.
Layout: TypeAlias = Union[str, Sequence[str]]
Axis: TypeAlias = Literal["x", "y", "z", "-x", "-y", "-z"]
Unit: TypeAlias = Union[Literal["m", "cm", "mm"], float]
Status: TypeAlias = Literal["tracked", "predicted", "lost"]

STATUSES: tuple[Status, ...] = ("tracked", "predicted", "lost")


def listed(files: Files) -> list[File]:
    return [files] if isinstance(files, (str, os.PathLike)) else list(files)


def with_keywords(message: bytes) -> str:
    """The tool's message, with each of its options spelt as a keyword."""
    option = r"(?<![^\s(])--([a-z]+(?:-[a-z]+)*)(?![\w./-]*[/.]\w)"
    return re.sub(option, lambda found: f"`{found[1].replace('-', '_')}`", os.fsdecode(message))
