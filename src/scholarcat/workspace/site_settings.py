"""How the web site looks: the `[site]` table of `scholarcat.toml`."""

import re
from pathlib import PurePath

from msgspec import Struct

from scholarcat.values.secrets import shown_address
from scholarcat.values.settings import clean_setting
from scholarcat.values.text import verbatim

LOGO_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
}
# The address goes into a Content-Security-Policy, where other characters have a meaning.
_FOLDER_ADDRESS = re.compile(r"(?i)https?://[a-z0-9.-]+(:[0-9]+)?(/[\w.~@%+/-]*)?", re.ASCII)


class SiteSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    title: str | None = None
    """Without it, the catalogue's."""
    logo: str | None = None
    """A path, relative to the workspace."""
    accent: str = "#1d5c8f"
    quality: bool = True
    yasgui: str | None = None
    """A folder, relative to the workspace, or its address."""

    def __post_init__(self) -> None:
        clean_setting(self, "title", verbatim)
        clean_setting(self, "logo", _clean_logo)
        clean_setting(self, "accent", _clean_colour)
        clean_setting(self, "yasgui", _clean_folder)


def _clean_logo(text: str) -> str:
    if "://" in text:
        raise ValueError("pages load nothing from another host; save the image in the workspace")
    if PurePath(text.strip()).suffix.lower() not in LOGO_TYPES:
        raise ValueError(f"{text!r} does not end in one of {', '.join(LOGO_TYPES)}")
    return text.strip()


def _clean_colour(text: str) -> str:
    digits = text.strip().removeprefix("#").lower()
    if not re.fullmatch(r"([0-9a-f]{3}){1,2}", digits):
        raise ValueError(f"{text!r} is not a colour such as #1d5c8f")
    return "#" + (digits if len(digits) == 6 else "".join(2 * digit for digit in digits))


def _clean_folder(text: str) -> str:
    folder = re.sub(r"(?<=/)yasgui\.min\.(js|css)$", "", text.strip())
    if "://" not in folder:
        return folder
    if not _FOLDER_ADDRESS.fullmatch(folder):
        raise ValueError(f"{shown_address(text)!r} is not the plain http(s) address of a folder")
    return folder.rstrip("/") + "/"
