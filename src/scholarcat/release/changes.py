from scholarcat.release.contents import Change, Contents


def few_changes(old: Contents, new: Contents, share: float) -> list[Change] | None:
    return new.few_changes_since(old, share)
