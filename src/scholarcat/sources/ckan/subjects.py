"""The tags, groups and themes of a package."""

from scholarcat.model.resource import Concept, Text
from scholarcat.sources.ckan.coverage import country_of_group
from scholarcat.sources.ckan.extras import is_by_language, listed, one_text, texts
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.parts import local_concept, untagged
from scholarcat.values.tables import find_theme
from scholarcat.values.text.plain import clean_name
from scholarcat.values.urls import clean_url, is_url

_CATEGORIES = ("theme", "theme-primary", "theme-secondary", "subject", "topic_category", "category")
_LABELS = ("title", "display_name", "subject_area_name", "label", "name")


def map_keywords(package: Fields) -> tuple[Text, ...]:
    if isinstance(package.data.get("keywords"), str):
        translated = untagged(*listed(package, "keywords", clean_name))
    else:
        translated = texts(package, "keywords", clean_name)
    if isinstance(package.data.get("tags"), dict):
        return present(translated + texts(package, "tags", clean_name))
    translated += texts(package, "tags_translated", clean_name)
    known = {keyword.value for keyword in translated}
    tags = listed(package, "tags", _clean_label)
    return present((*translated, *(Text(tag) for tag in tags if tag not in known)))


def _clean_label(raw: object) -> str | None:
    """The label of a tag or group, which old portals give as a plain string."""
    if not isinstance(raw, dict):
        return clean_name(raw)
    if raw.get("state") == "deleted":
        return None
    if is_by_language(raw):
        return one_text(Fields({"label": raw}, []), "label", clean_name)
    entry = Fields(raw, [])
    for key in _LABELS:
        if key in raw and (label := one_text(entry, key, clean_name)):
            return label
    return None


def _clean_group(raw: object) -> str | None:
    return None if country_of_group(raw) else _clean_category(raw)


def _clean_category(raw: object) -> str | None:
    label = _clean_label(raw)
    return clean_url(label) if is_url(label) else label


def _categories(package: Fields) -> tuple[str, ...]:
    stated = (name for key in _CATEGORIES for name in package.many(key, _clean_category))
    groups = package.many("groups", _clean_group)
    return present((*stated, *groups, *package.many("subject_areas", _clean_category)))


def map_subjects(package: Fields) -> tuple[Concept, ...]:
    return present(
        local_concept(name, match=name) if is_url(name) else local_concept(name.replace("_", " "))
        for name in _categories(package)
        if not (is_url(name) and find_theme(name))
    )


def map_themes(package: Fields) -> tuple[str, ...]:
    return present(map(find_theme, _categories(package)))
