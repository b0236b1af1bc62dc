"""A command, made from an API function: parse its options, call it, and print its result."""

import inspect
import types
import typing
from collections.abc import Callable
from inspect import Parameter
from typing import Annotated, Any

import typer

from analysis.options.declaration import declared
from cluster.api import DesignResult, Result, RunResult
from cluster.commands.runs import print_verdict
from cluster.console.terminal import print_json
from sim.errors import InputError, shown

_Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
_JSON = Parameter("json", Parameter.KEYWORD_ONLY, default=False, annotation=_Json)


def command(function: Callable[..., Result], show: Callable[[Any], None]) -> Callable[..., None]:
    """`show` prints the result for a person."""

    def run(*, json: _Json = False, **arguments: Any) -> None:
        result = function(**arguments)
        if not json:
            show(result)
        else:
            print_json(result.to_dict())
            if isinstance(result, RunResult | DesignResult):
                print_verdict(result)
        if result.has_failures:
            raise typer.Exit(1)

    parameters = inspect.signature(function).parameters.values()
    typed = [_for_typer(parameter) for parameter in parameters if parameter.name != "progress"]
    run.__signature__ = inspect.Signature([*typed, _JSON])  # type: ignore[attr-defined]
    run.__name__, run.__doc__ = function.__name__, function.__doc__
    return run


def _whole_number(text: str | int) -> int:
    """typer's own would take 12.000 for 12."""
    from sim.formats.text import refuse_separator

    try:
        refuse_separator(str(text), is_whole=True)
        return int(text)
    except InputError as error:
        raise typer.BadParameter(str(error)) from None
    except ValueError:
        raise typer.BadParameter(f"{shown(str(text))} is not a whole number") from None


def _for_typer(parameter: Parameter) -> Parameter:
    """A positional parameter becomes an argument, and a keyword an option."""
    kind, option = declared(parameter)
    if typing.get_origin(kind) in (typing.Union, types.UnionType):
        kind = typing.get_args(kind)[0]
    is_whole = kind is int
    if parameter.default is None:
        kind |= None
    details: dict[str, Any] = {
        "help": option.help,
        "min": option.least,
        "max": option.most,
        "metavar": option.metavar,
        "show_default": option.default_text or True,
        "rich_help_panel": option.panel,
    }
    if is_whole:
        details["parser"], details["metavar"] = _whole_number, option.metavar or "N"
    if parameter.kind != Parameter.KEYWORD_ONLY:
        return parameter.replace(annotation=Annotated[kind, typer.Argument(**details)])
    # A switch that is off by default needs no `--no-` form.
    flags = ["--" + parameter.name.replace("_", "-")] if parameter.default is False else []
    return parameter.replace(annotation=Annotated[kind, typer.Option(*flags, **details)])
