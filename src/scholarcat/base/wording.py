"""Numbers and errors as commands and pages alike say them."""


def counted(value: int, noun: str, plural: str = "") -> str:
    return f"{value:,} {noun if value == 1 else plural or noun + 's'}"


def signed(change: int | None) -> str:
    return "" if change is None else f"{change:+,}".replace("-", "−") if change else "±0"


def percent(share: float | None) -> str:
    """Only none is 0% and only all is 100%."""
    if share is None:
        return ""
    return f"{min(max(round(100 * share), 1), 99) if 0 < share < 1 else round(100 * share)}%"


def sentence(error: Exception) -> str:
    """Messages are written to follow "error: ", and so start with a small letter."""
    return f"{str(error)[:1].upper()}{str(error)[1:]}"
