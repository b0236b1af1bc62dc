"""Filling a template. Everything that users named is escaped."""

import base64
import functools
from typing import Any

import jinja2

from analysis import VERSION
from analysis.measure.figures import FIGURES
from analysis.report import run_wording
from analysis.report.numbers import about


def _points(value: float, decimals: int = 1) -> str:
    return f"{value:z.{0 if value == round(value) else decimals}f}".replace("-", "\u2212")


def _signed(value: float) -> str:
    return f"{value:+z.1f}".replace("-", "\u2212")


def _embedded(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("analysis.report"), autoescape=True, trim_blocks=True
    )
    environment.filters.update(points=_points, signed=_signed, embedded=_embedded)
    environment.filters.update(figure=run_wording.figure_text, about=about)
    environment.globals.update(figures=FIGURES, wording=run_wording, version=VERSION)
    return environment


def render(template: str, **context: Any) -> str:
    page = _environment().get_template(template).render(**context)
    return page.encode(errors="replace").decode()
