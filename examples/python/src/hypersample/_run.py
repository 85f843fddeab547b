"""Runs one of the tool's commands, with arrays standing in for its files."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._cameras import Calibration, to_native
from ._types import Layout, Views


def run(
    command: str,
    calibration: Calibration | None,
    inputs: dict[str, Views | None],
    layout: Layout | None,
    **options: object,
) -> _native.Run:
    """An option that is None or False is not given, and a list gives it once for each item."""
    native = _native.Run()
    if isinstance(calibration, (str, os.PathLike)):
        options["calibration"] = calibration
    elif calibration is not None:
        options["calibration"] = "calibration"
        native.hold_cameras(to_native(calibration))
    options["layout"] = layout if isinstance(layout, str) else None
    points = [] if layout is None or isinstance(layout, str) else list(layout)
    with tempfile.TemporaryDirectory() as scratch:
        for kind, views in inputs.items():
            options[kind] = views
            if views is None or isinstance(views, (str, os.PathLike)):
                if kind == "keypoints" and points:
                    raise _native.Error("layout: only arrays take a list of names")
                continue
            options[kind] = kind
            for camera, array in _by_camera(kind, views, calibration).items():
                if kind == "keypoints":
                    native.hold_keypoints(camera, array, points)
                elif kind == "masks":
                    native.hold_masks(camera, array if array.dtype == bool else array > 0)
                else:
                    options[kind] = Path(scratch, kind)
                    photos = command == "detect" and calibration is None
                    _write_images(Path(scratch, kind), camera, array, photos)
        native.run([command.encode(), *_words(options)])
    return native


def _by_camera(kind: str, views: Views, calibration: Calibration | None) -> dict[str, NDArray[Any]]:
    if isinstance(views, Mapping):
        arrays = {name: np.asarray(view) for name, view in views.items()}
    else:
        given = [np.asarray(view) for view in cast(Iterable[ArrayLike], views)]
        names = [f"cam{k + 1:02}" for k in range(len(given))]
        if calibration is not None:
            names = [fields[0] for fields in to_native(calibration).fields()]
        if len(names) != len(given):
            raise _native.Error(
                f"{kind}: there are {len(given)} arrays for the cameras {', '.join(names)}; "
                "give one for each, or a dict by name"
            )
        arrays = dict(zip(names, given))
    if not arrays:
        raise _native.Error(f"{kind}: there is no array")
    return arrays


def _write_images(folder: Path, camera: str, images: NDArray[Any], photos: bool) -> None:
    if images.ndim != 4 or images.shape[3] != 3 or images.dtype != np.uint8:
        raise _native.Error(
            f"{folder.name}[{camera}]: expected uint8 of shape (frames, height, width, 3), "
            f"not {images.dtype} of {images.shape}"
        )
    own = folder if photos else folder / Path(camera).name
    own.mkdir(parents=True, exist_ok=True)
    first = len(list(own.iterdir()))
    for number, image in enumerate(images, first):
        header = b"P6 %d %d 255\n" % (image.shape[1], image.shape[0])
        (own / f"{number:07}.ppm").write_bytes(header + image.tobytes())


def _words(options: Mapping[str, object]) -> Iterable[bytes]:
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, range):
                if value.step != 1:
                    raise _native.Error(f"{name}: the range's step is not 1")
                value = f"{value.start}:{value.stop}"
            if isinstance(value, os.PathLike):
                value = os.fspath(value)
            if value is not None and value is not False:
                yield os.fsencode(flag if value is True else f"{flag}={value}")
