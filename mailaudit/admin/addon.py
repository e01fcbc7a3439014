"""Packing the Thunderbird add-on."""

import io
import zipfile
from pathlib import Path

from mailaudit.admin.bundled import bundled


def addon_directory() -> Path:
    return bundled("plugins/thunderbird")


def pack_addon() -> bytes:
    root, packed = addon_directory(), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in sorted(root.rglob("*")):
            if path.is_file():
                # With the default date, so that the same sources give the same file.
                archive.writestr(
                    zipfile.ZipInfo(path.relative_to(root).as_posix()), path.read_bytes(), zipfile.ZIP_DEFLATED
                )
    return packed.getvalue()
