"""Packing the Thunderbird add-on."""

import io
import re
import zipfile
from pathlib import Path

from mailaudit.admin.bundled import bundled


def addon_directory() -> Path:
    return bundled("plugins/thunderbird")


def pack_addon(port: int) -> bytes:
    """port: where it is to look for the daemon."""
    root, packed = addon_directory(), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in sorted(root.rglob("*")):
            if path.is_file():
                name, content = path.relative_to(root).as_posix(), path.read_bytes()
                if name == "common/port.js":
                    content = re.sub(rb"\d+;", b"%d;" % port, content)
                # With the default date, so that the same sources give the same file.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
