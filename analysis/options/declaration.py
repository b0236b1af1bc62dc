"""How an option is declared, once, for both the API and the command line.

A function's own options are ordinary parameters. Those that it shares with others come in as
`**options: Unpack[SomeGroup]` (see `analysis.options.game`). `public` spells the group out into the
function's signature, and `cluster.commands` makes a command from that signature.
"""

import contextlib
import functools
import inspect
import typing
from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter
from typing import Any, ParamSpec, TypeVar

from cluster.console.terminal import reporting
from sim.errors import InputError, RunError, shown

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Option:
    """Goes in a parameter's `Annotated`. Of a union, the command line takes the first type."""

    help: str
    default: Any = None  # in a group, whose fields can have none of their own
    least: int | None = None
    most: int | None = None
    # For `--help`.
    default_text: str | None = None
    metavar: str | None = None
    panel: str | None = None


def declared(parameter: Parameter) -> tuple[Any, Option]:
    kind, option = typing.get_args(parameter.annotation)
    return kind, option


def public(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Check the arguments, fill in the group's defaults, and raise only the project's errors."""
    signature = _spelled_out(inspect.signature(function))
    run: Callable[..., _Result] = function

    @functools.wraps(function)
    def call(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        arguments = {name: parameter.default for name, parameter in signature.parameters.items()}
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            if value is not arguments[name]:
                arguments[name] = _checked(signature.parameters[name], value)
        try:
            with reporting() if arguments["progress"] else contextlib.nullcontext():
                return run(**arguments)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise RunError(str(error)) from error

    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


def _spelled_out(signature: inspect.Signature) -> inspect.Signature:
    *own, shared = signature.parameters.values()
    [group] = typing.get_args(shared.annotation)
    for name, kind in typing.get_type_hints(group, include_extras=True).items():
        parameter = Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind)
        own.append(parameter.replace(default=declared(parameter)[1].default))
    return signature.replace(parameters=own)


def _checked(parameter: Parameter, given: Any) -> Any:
    import pydantic

    name, (kind, option) = parameter.name, declared(parameter)
    try:
        value = pydantic.TypeAdapter(kind).validate_python(given)
    except pydantic.ValidationError as error:
        raise InputError(f"{name}: {error.errors()[0]['msg']}, not {shown(str(given))}") from None
    if value is not None and option.least is not None and value < option.least:
        raise InputError(f"{name}: {value} is less than {option.least}")
    if value is not None and option.most is not None and value > option.most:
        raise InputError(f"{name}: {value} is more than {option.most}")
    return value
