"""The one way to make HTML: a Jinja template, in which all text is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from lafayette._errors import counted

_TEMPLATES = Environment(
    loader=PackageLoader("lafayette._present", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(number="{:,}".format, counted=counted)


def render(template: str, **values: object) -> str:
    """Fill in a template, named by its path below this folder, such as ``pages/replay.html``."""
    return _TEMPLATES.get_template(template).render(**values)
