"""File formats, media types, sizes and checksums."""

import re
from decimal import Decimal

from scholarcat.values.cleaning import BadValueError, stated
from scholarcat.values.tables import Entry, table

_MEDIA_TYPE = re.compile(
    r"(?:application|audio|font|image|message|model|multipart|text|video)/[a-z0-9][a-z0-9.+_-]*"
)
_SIZE = re.compile(
    r"([0-9]{1,18}(?:\.[0-9]{1,9})?) ?(?:([kmgtp])(i?)(?:b|o|bytes?)?|b|bytes?|octets?)?"
)
_WORD = re.compile(r"[a-z0-9]+")
_WRAPPINGS = {"zip": "ZIP", "zipped": "ZIP", "gz": "GZIP", "gzip": "GZIP", "gzipped": "GZIP"} | {
    "tgz": "TAR_GZ",
    "tar": "TAR",
    "bz2": "BZIP2",
    "bzip2": "BZIP2",
    "7z": "7Z",
}
_AROUND_A_FORMAT = re.compile(
    rf"\b(?:{'|'.join(_WRAPPINGS)}|in|as|of|an?|archive|compressed|files?|folder)\b"
)
_CHECKSUM = re.compile(r"(?:([a-z][\w-]{1,20})[:= -])?([0-9a-f]+)")
# SPDX's names, and how many digits each gives. The first of a length is assumed if none is named.
_DIGITS = {"md5": 32, "sha1": 40, "sha224": 56, "sha256": 64, "sha384": 96, "sha512": 128} | {
    "md2": 32,
    "md4": 32,
    "sha3_256": 64,
    "sha3_384": 96,
    "sha3_512": 128,
    "blake2b256": 64,
    "blake2b384": 96,
    "blake2b512": 128,
    "blake3": 64,
}
_DURATION = re.compile(
    r"P(?=.)(?:\d{1,6}Y)?(?:\d{1,6}M)?(?:\d{1,6}D)?"
    r"(?:T(?=.)(?:\d{1,6}H)?(?:\d{1,6}M)?(?:\d{1,6}(?:\.\d{1,6})?S)?)?",
    re.ASCII,
)
_METRES = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,9})?) ?(k?)(?:m|met(?:er|re)s?)?")


def _bare(text: str) -> str:
    return text.partition(";")[0].strip("\"' ").lower().rpartition("/media-types/")[2]


def find_format(spelling: str) -> Entry | None:
    """Recognise a file type by its name, extension, media type or IRI."""
    return table("formats").find(_bare(spelling))


def find_wrappings(spelling: str) -> list[Entry]:
    """The archives and compressions in a name such as `CSV / Zip` or `nt.gz`."""
    codes = (_WRAPPINGS.get(word) for word in _WORD.findall(spelling.lower()))
    return [entry for code in codes if code and (entry := table("formats").find(code))]


def find_wrapped_format(spelling: str) -> Entry | None:
    """The file type inside them."""
    if not find_wrappings(spelling):
        return None
    return find_format(_AROUND_A_FORMAT.sub("", spelling.lower()))


def clean_media_type(raw: object) -> str | None:
    """A media type; an unofficial spelling of a registered one is corrected."""
    text = _bare(stated(raw))
    if not text:
        return None
    known = find_format(text)
    if known and known.media_type:
        return known.media_type
    if not _MEDIA_TYPE.fullmatch(text):
        raise BadValueError("is not a media type")
    if known or "/x-" in text or "/x." in text:
        raise BadValueError("is not a media type that IANA registers")
    return text


def clean_size(raw: object) -> int | None:
    """A number of bytes. Portals write 0 for a size that they do not know."""
    text = stated(raw).lower()
    if not text:
        return None
    size = _SIZE.fullmatch(text)
    if not size or (not size[2] and Decimal(size[1]) % 1):
        raise BadValueError("is not a size, such as 1200 or 1.2 kB")
    unit = (1024 if size[3] else 1000) ** " kmgtp".index(size[2] or " ")
    count = int(Decimal(size[1]) * unit)
    if count >= 10**18:
        raise BadValueError("is too large for the size of a file")
    return count or None


def clean_count(raw: object) -> int | None:
    text = stated(raw)
    if text and not re.fullmatch(r"[0-9]{1,12}", text):
        raise BadValueError("is not a count")
    return int(text) if text else None


def clean_checksum(raw: object, algorithm: str = "") -> tuple[str, str] | None:
    """The algorithm, which the length tells where it is not named, and the hexadecimal value."""
    text = stated(raw).strip('"').lower()
    if not text:
        return None
    match = _CHECKSUM.fullmatch(text)
    fitting = [name for name, digits in _DIGITS.items() if match and digits == len(match[2])]
    if not match or not fitting:
        raise BadValueError("is not an MD5, SHA or BLAKE checksum")
    for named in filter(None, (match[1], algorithm)):
        fitting = [name for name in fitting if _is_called(name, named, bits=4 * len(match[2]))]
        if not fitting:
            raise BadValueError("is not a checksum of a known algorithm with the stated name")
    return fitting[0], match[2]


def _is_called(algorithm: str, spelling: str, bits: int) -> bool:
    """The spelling may be SPDX's IRI, and may leave the number of bits to the length."""
    name = "".join(_WORD.findall(spelling.lower().rpartition("checksumalgorithm")[2]))
    return algorithm.replace("_", "") in (name, f"{name}{bits}", name.replace("sha2", "sha", 1))


def clean_duration(raw: object) -> str | None:
    text = stated(raw).upper()
    if text and not _DURATION.fullmatch(text):
        raise BadValueError("is not an ISO 8601 duration, such as P1D")
    return text or None


def clean_metres(raw: object) -> str | None:
    """A length in metres, as a decimal number."""
    text = stated(raw).lower()
    if not text:
        return None
    length = _METRES.fullmatch(text)
    if not length:
        raise BadValueError("is not a length in metres")
    return f"{(Decimal(length[1]) * (1000 if length[2] else 1)).normalize():f}"
