"""Renders the Jinja2 sources of generated files."""

import jinja2

from tinyengine_pio.bundle import TEMPLATES, VERSION

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(version=VERSION, **values)
