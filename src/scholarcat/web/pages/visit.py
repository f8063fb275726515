"""All that is needed to write one page."""

from dataclasses import dataclass

from jinja2 import TemplateError

from scholarcat.base.errors import InputError
from scholarcat.release.reader import Release
from scholarcat.release.views import Views
from scholarcat.web.pages.links import Links
from scholarcat.web.pages.look import POLICY, Look


class FaultyTemplateError(InputError):
    """A fault that shows only when a page is written, such as a misspelt variable."""


@dataclass(frozen=True)
class Visit:
    release: Release
    look: Look
    links: Links

    @property
    def views(self) -> Views:
        return self.release.views

    @property
    def site_title(self) -> str:
        return self.look.settings.title or self.release.manifest.title

    def render(self, template: str, **values: object) -> bytes:
        try:
            page = self.look.templates.get_template(template).render(
                site_title=self.site_title,
                manifest=self.release.manifest,
                site_address=self.release.address,
                release=self.release,
                views=self.views,
                look=self.look,
                links=self.links,
                policy=POLICY,
                **values,
            )
        except TemplateError as error:
            raise FaultyTemplateError(f"{template}, or a template that it uses: {error}") from None
        return page.encode(errors="replace")
