"""How an option is declared, once, for the command line, the API, sweep files and manifests.

    class SearchOptions(Options, panel="The search"):
        trials: int = option("The most candidates to try.", whole(least=1), 28)

A class is a group of options, and a command's class inherits the groups that it takes. An instance
holds checked values. Nothing here imports numpy, so that `simctl --help` answers at once.
"""

import copy
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from inspect import Parameter, Signature, get_annotations, isfunction
from typing import Any, ClassVar, Protocol, Self, TypeVar, dataclass_transform, get_args, get_origin

from analysis.options.kinds import SWITCH, Kind, as_json
from sim.errors import InputError, naming, shown

REQUIRED: Any = Parameter.empty  # the default of an option that has none
_Given = TypeVar("_Given", contravariant=True)
_Value = TypeVar("_Value", covariant=True)


class Parsed(Protocol[_Given, _Value]):
    """The type of an option that is given in one form and kept in another."""

    def __get__(self, options: object, owner: object) -> _Value: ...
    def __set__(self, options: object, given: _Given) -> None: ...


@dataclass(frozen=True)
class Option:
    help: str
    kind: Kind
    default: Any = None  # or a function that gives it from the other options
    usually: str | None = None  # the default in words, for `--help`
    key: str | None = None  # in a manifest, if that is not its name
    panel: str | None = None  # its heading in `--help`
    is_argument: bool = False
    hint: Any = None  # the type that Python may give for it

    @property
    def meaning(self) -> str:
        """Its help, with its default where there is something to say of that."""
        if self.usually:
            return f"{self.help} Default: {self.usually}."
        if self.kind is SWITCH or self.default in (None, REQUIRED, (), ""):
            return self.help
        return f"{self.help} Default: {self.kind.texts(self.default)[0]}."


option: Callable[..., Any] = Option


def argument(help: str, kind: Kind, *, kw_only: bool, default: Any = REQUIRED) -> Any:
    """An option that goes by its place. Type checkers need `kw_only=False` spelled out."""
    return Option(help, kind, default, is_argument=not kw_only)


def flag(name: str) -> str:
    return name.replace("_", "-")


def _given(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Parsed else annotation


@dataclass_transform(kw_only_default=True, field_specifiers=(argument,))
class Options:
    """Raises InputError, naming the first option that is wrong. None is as good as not given."""

    declared: ClassVar[dict[str, Option]] = {}
    given: dict[str, Any]

    def __init_subclass__(cls, panel: str | None = None) -> None:
        own = {name: one for name, one in vars(cls).items() if isinstance(one, Option)}
        cls.declared = {
            name: replace(one, panel=one.panel or panel, hint=_given(get_annotations(cls)[name]))
            for name, one in own.items()
        }
        for base in cls.__bases__:
            cls.declared |= {n: o for n, o in vars(base)["declared"].items() if n not in own}

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        given = self.signature().bind(*arguments, **keywords).arguments
        self._hold({name: self.parsed(name, value) for name, value in given.items()})

    def _hold(self, given: Mapping[str, Any]) -> Self:
        self.given = {name: value for name, value in given.items() if value is not None}
        vars(self).update(self._defaults() | self.given)
        for name in self._derived():
            setattr(self, name, self.given.get(name, self._default(name)))
        return self

    @classmethod
    @functools.cache
    def _defaults(cls) -> dict[str, Any]:
        return {name: one.default for name, one in cls.declared.items()}

    @classmethod
    @functools.cache
    def _derived(cls) -> list[str]:
        """The options whose defaults follow from the others."""
        return [name for name, default in cls._defaults().items() if isfunction(default)]

    def _default(self, name: str) -> Any:
        default = self.declared[name].default
        return default(self) if isfunction(default) else default

    @classmethod
    @functools.cache
    def signature(cls) -> Signature:
        parameters = (
            Parameter(
                name,
                Parameter.POSITIONAL_OR_KEYWORD if one.is_argument else Parameter.KEYWORD_ONLY,
                default=None if isfunction(one.default) else one.default,
                annotation=one.hint,
            )
            for name, one in cls.declared.items()
        )
        return Signature(sorted(parameters, key=lambda parameter: parameter.kind))

    @classmethod
    def parsed(cls, name: str, given: Any) -> Any:
        one = cls.declared[name]
        with naming(flag(name)):
            return None if given is None and one.default is not REQUIRED else one.kind.parse(given)

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Self:
        """From a manifest or a sweep file. An option that is missing has its default."""
        names = {one.key or name: name for name, one in cls.declared.items()}
        for key in (key for key in stored if key not in names):
            raise InputError(f"{shown(flag(key))} is not a setting")
        return cls(**{names[key]: value for key, value in stored.items()})

    def stored(self) -> dict[str, Any]:
        """As a manifest holds them."""
        return {one.key or name: as_json(vars(self)[name]) for name, one in self.declared.items()}

    @classmethod
    def within(cls, other: "Options") -> Self:
        """The options that another class shares with this one, and this one's defaults besides."""
        kinds = {name: one.kind for name, one in cls.declared.items()}
        shared = {n: v for n, v in other.given.items() if other.declared[n].kind is kinds.get(n)}
        return cls().changed(**shared)

    def changed(self, **values: Any) -> Self:
        """They are not checked."""
        return copy.copy(self)._hold(self.given | values)

    def defaulting(self, **values: Any) -> Self:
        """With these in the place of those that were not given."""
        return self.changed(**values | self.given)

    def without_defaults(self) -> Self:
        return self.changed(**{n: None for n, v in self.given.items() if v == self._default(n)})

    def texts(self, name: str) -> list[str]:
        """One option's value, as it could be typed."""
        return [] if (value := vars(self)[name]) is None else self.declared[name].kind.texts(value)

    def as_typed(self) -> list[str]:
        """The options that were given, as they could be typed."""
        words: list[str] = []
        for name in filter(self.given.__contains__, self.signature().parameters):
            one, value = self.declared[name], self.given[name]
            if one.kind is not SWITCH:
                for text in one.kind.texts(value):
                    words += [text] if one.is_argument else [f"--{flag(name)}", text]
            elif value != one.default:
                words.append(f"--{flag(name)}" if value else f"--no-{flag(name)}")
        return words
