"""What the operator has made of the site: its settings, colours, templates and saved questions."""

import logging
import re
from colorsys import hls_to_rgb, rgb_to_hls
from hashlib import blake2b
from pathlib import Path
from urllib.parse import parse_qsl

from jinja2 import DictLoader, Environment, StrictUndefined, TemplateError, TemplateSyntaxError

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name
from scholarcat.base.wording import counted, percent, signed
from scholarcat.config.tables import LOGO_TYPES, SiteSettings
from scholarcat.exports.apa import apa
from scholarcat.exports.bibliography import USUAL_STYLES, has_pandoc, reference
from scholarcat.rdf.namespaces import abbreviate
from scholarcat.release.views import outside
from scholarcat.sparql.formats import Answer
from scholarcat.sparql.questions import SHIPPED, Question, question_files, read_question
from scholarcat.values.text.tex import readable
from scholarcat.web.pages import wording

_Colour = tuple[float, ...]

# The surfaces in site.css that are hardest to read on, and a little more than WCAG's 4.5.
_LIGHT_SURFACE, _DARK_SURFACE = "#f3f1ec", "#232931"
_CONTRAST = 5.5


def on_light(accent: str) -> str:
    return _readable(accent, _LIGHT_SURFACE, towards=0)


def on_dark(accent: str) -> str:
    return _readable(accent, _DARK_SURFACE, towards=1)


def _readable(accent: str, surface: str, towards: int) -> str:
    colour = _channels(accent)
    hue, lightness, saturation = rgb_to_hls(*colour)
    while _contrast(colour, _channels(surface)) < _CONTRAST:
        lightness += (towards - lightness) * 0.05
        colour = hls_to_rgb(hue, lightness, saturation)
    return "#" + bytes(round(255 * share) for share in colour).hex()


def _channels(colour: str) -> _Colour:
    return tuple(channel / 255 for channel in bytes.fromhex(colour[1:]))


def _contrast(one: _Colour, other: _Colour) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: _Colour) -> float:
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


logger = logging.getLogger(__name__)

TEMPLATES = "templates"
POLICY = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'"

_OWN_TEMPLATES = Path(__file__).with_name(TEMPLATES)
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_YASGUI_FILES = ("yasgui.min.js", "yasgui.min.css")
_FILTERS = (
    abbreviate,
    apa,
    reference,
    outside,
    readable,
    percent,
    signed,
    counted,
    wording.notes_as_html,
    wording.notes_excerpt,
    wording.file_size,
    wording.in_words,
    wording.long_date,
    wording.number,
    wording.shortened,
    wording.without_scheme,
)


class Look:
    """Everything is read at the start, so that a fault shows then and not to a visitor."""

    def __init__(self, settings: SiteSettings | None = None, workspace: Path | None = None) -> None:
        self.settings = settings = settings or SiteSettings()
        sources = _template_sources(workspace)
        self.templates = _environment(sources)
        self.questions = _questions(workspace)
        self.logo = f"logo{Path(settings.logo).suffix.lower()}" if settings.logo else ""
        self.yasgui_address = settings.yasgui if "://" in (settings.yasgui or "") else None
        self.assets = self._assets(workspace or Path())
        inputs = repr((settings, sources, self.questions, self.assets)).encode()
        self.fingerprint = blake2b(inputs, digest_size=6).hexdigest()

    @property
    def yasgui_policy(self) -> str:
        """YASGUI writes styles into the page, and its icons are data addresses."""
        scripts = f"'self' {self.yasgui_address or ''}".strip()
        return (
            f"default-src 'none'; script-src {scripts}; style-src {scripts} 'unsafe-inline'; "
            "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'"
        )

    def _assets(self, workspace: Path) -> dict[str, Answer]:
        settings = self.settings
        shades = {"light": on_light(settings.accent), "dark": on_dark(settings.accent)}
        assets = {}
        for name in ("site.css", "icon.svg", *(["editor.js"] if settings.yasgui else [])):
            try:
                text = self.templates.get_template(name).render(shades)
            except TemplateError as error:
                raise InputError(f"{TEMPLATES}/{name}: {error.message}") from None
            assets[name] = Answer(text.encode(), _TYPES[Path(name).suffix])
        if settings.logo:
            logo = _setting_file("logo", workspace / settings.logo)
            assets[self.logo] = Answer(logo, LOGO_TYPES[Path(self.logo).suffix])
        if settings.yasgui and not self.yasgui_address:
            for name in _YASGUI_FILES:
                content = _setting_file("yasgui", workspace / settings.yasgui / name)
                assets[name] = Answer(content, _TYPES[Path(name).suffix])
        return assets


def _setting_file(key: str, path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"in [site], `{key}`: {display_name(path)}: {error.strerror}") from None


def _template_sources(workspace: Path | None) -> dict[str, str]:
    """An override can extend the template that it replaces as `default/NAME`."""
    own = _texts_in(_OWN_TEMPLATES)
    overrides = _texts_in(workspace / TEMPLATES) if workspace else {}
    return own | {f"default/{name}": text for name, text in own.items()} | overrides


def _texts_in(folder: Path) -> dict[str, str]:
    texts = {}
    for path in sorted(folder.glob("*")):
        if re.fullmatch(r"[^.].*\.(html|css|js|svg)", path.name):
            try:
                texts[path.name] = path.read_text(encoding="utf-8-sig")
            except UnicodeDecodeError:
                message = f"{display_name(path)} is not UTF-8 text; save it as UTF-8"
                raise InputError(message) from None
    return texts


def _environment(sources: dict[str, str]) -> Environment:
    environment = Environment(
        loader=DictLoader(sources),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {function.__name__: function for function in _FILTERS}
    environment.globals |= {
        "usual_styles": USUAL_STYLES,
        "has_pandoc": has_pandoc(),
        "parse_qsl": parse_qsl,
    }
    for name, text in sources.items():
        try:
            # Compiling our own templates can wait until they are wanted.
            if text != sources.get(f"default/{name.removeprefix('default/')}"):
                environment.get_template(name)
        except TemplateSyntaxError as error:
            raise InputError(f"{TEMPLATES}/{name}, line {error.lineno}: {error.message}") from None
    return environment


def _questions(workspace: Path | None) -> dict[str, Question]:
    questions = {}
    for name, path in question_files(workspace or SHIPPED).items():
        try:
            questions[name] = read_question(path)
        except InputError as error:
            logger.warning("warning: %s", error)
    return questions
