"""Self-contained HTML pages: templates extend base.html, and every value is escaped."""

import jinja2

from clonelink import __version__

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("clonelink.pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["count_of"] = "{:,}".format
_TEMPLATES.filters["percent"] = "{:.1%}".format


def render_page(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(version=__version__, **values)
