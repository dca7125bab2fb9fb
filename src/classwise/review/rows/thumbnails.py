"""Makes a small copy of a local image, which holds its pixels and nothing else of its file."""

import base64
import io
import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

SIDE = 112
MOST_PIXELS, MOST_BYTES = 50_000_000, 50_000_000
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "PPM")  # Others may start a program.
_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+://|[/\\]{2}", re.IGNORECASE)


class NoThumbnail(Exception):  # noqa: N818
    """Its text says what is wrong with the image."""


def thumbnail(source: bytes | str, folders: Sequence[Path]) -> str:
    """Give a `data:` URL for an image's bytes, or for its path from one of these folders."""
    file = io.BytesIO(source) if isinstance(source, bytes) else _find(str(source).strip(), folders)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise NoThumbnail("too large")
            return _encoded(image)
    except Image.DecompressionBombError as error:
        raise NoThumbnail("too large") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise NoThumbnail("unreadable") from error


def _find(path: str, folders: Sequence[Path]) -> Path:
    if _REMOTE.match(path):
        raise NoThumbnail("not a local file")
    file = next(filter(os.path.isfile, (folder / path for folder in folders)), None)
    if file is None:
        raise NoThumbnail("missing")
    if file.stat().st_size > MOST_BYTES:
        raise NoThumbnail("too large")
    return file


def _encoded(image: Image.Image) -> str:
    """Shrink a large image to a JPEG. Enlarge a tiny one by whole pixels, to keep it crisp."""
    image.draft(None, (SIDE, SIDE))
    image = _in_rgb(ImageOps.exif_transpose(image) or image)
    factor, file = SIDE // max(image.size), io.BytesIO()
    if factor > 1:
        size = (image.width * factor, image.height * factor)
        image.resize(size, Image.Resampling.NEAREST).save(file, "png")
    else:
        image.thumbnail((SIDE, SIDE))
        image.save(file, "jpeg", quality=80)
    kind = "png" if factor > 1 else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def _in_rgb(image: Image.Image) -> Image.Image:
    """Paste the pixels on white, which also leaves the file's metadata behind."""
    if image.mode.startswith(("I", "F")):  # A scan of 16 bits would be clipped to white.
        pixels = np.nan_to_num(np.asarray(image, np.float32))
        scaled = (pixels - pixels.min()) / (np.ptp(pixels) or 1)
        image = Image.fromarray((255 * scaled).astype(np.uint8))
    layer, white = image.convert("RGBA"), Image.new("RGB", image.size, "white")
    white.paste(layer, mask=layer)
    return white
