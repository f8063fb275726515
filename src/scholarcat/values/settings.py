"""Cleaning what a user types into a setting or an option, with errors that name it."""

from collections.abc import Callable
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import force_setattr

from scholarcat.base.errors import InputError
from scholarcat.base.secrets import holds_secret, without_logins
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.urls import clean_portal

Values: TypeAlias = str | tuple[str, ...] | None
"""One value or a list, as typed. `listed` gives either as a tuple."""

_Cleaner: TypeAlias = Callable[[str], str | None]


def listed(values: Values) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else values or ()


def clean_setting(table: Struct, key: str, clean: _Cleaner) -> None:
    """Put a setting in its canonical form, or raise a ValueError that names its key."""
    given = getattr(table, key)
    if given is None:
        return
    cleaned = tuple(dict.fromkeys(clean_value(f"`{key}`", value, clean) for value in listed(given)))
    if not cleaned:
        raise ValueError(f"`{key}` is an empty list")
    force_setattr(table, key, cleaned[0] if isinstance(given, str) else cleaned)


def clean_option(option: str, value: str, clean: _Cleaner) -> str:
    """The same for a value from the command line."""
    try:
        return clean_value(option, value, clean)
    except ValueError as error:
        raise InputError(str(error)) from None


def clean_value(label: str, value: str, clean: _Cleaner) -> str:
    try:
        cleaned = clean(value)
    except BadValueError as error:
        raise ValueError(f"{label}: {without_logins(value)!r} {error}") from None
    except ValueError as error:
        raise ValueError(f"{label}: {error}") from None
    if not cleaned:
        raise ValueError(f"{label} needs a value")
    return cleaned


def clean_address(text: str) -> str:
    """The root of a service. An address that may hold a secret is refused without being shown."""
    if holds_secret(text):
        raise ValueError(
            "give the address without a password or `?`; keys come from the environment"
        )
    return clean_portal(text)
