"""The command line: its help, its examples, and its slips."""

import inspect
import re
import shlex

import pytest

from cluster import api
from cluster.commands.parsing import parse
from tests.support.helpers import python, refusal, simctl

COMMANDS = [name for name in dir(api) if hasattr(getattr(api, name), "options")]


def test_the_help_lists_every_command():
    assert sorted(re.findall(r"(?m)^  (\w+) ", simctl("--help")[0])) == COMMANDS
    assert len(COMMANDS) == 16


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_has_every_option_and_an_example_that_is_valid(name):
    function, text = getattr(api, name), simctl(name, "--help")[0]
    assert not re.search(r"<[\w\[\]]+>", text)
    for key, parameter in inspect.signature(function).parameters.items():
        if parameter.kind == parameter.KEYWORD_ONLY and key != "progress":
            assert f"--{key.replace('_', '-')}" in text
    [example] = re.findall(rf"(?m)^example: simctl {name} (.+)$", text)
    given = parse(function, shlex.split(example))
    del given["json"]
    assert function.options(**given).given


def test_help_imports_nothing_slow():
    script = (
        "import sys; from cluster.commands.main import run; run(['launch', '--help'])\n"
        "print({'numpy', 'polars', 'numba', 'ray', 'scipy', 'chardet'} & set(sys.modules))"
    )
    assert python(script)[0].endswith("set()\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("lanch", "did you mean launch?"),
        ("launch --tolerence 1", "did you mean --tolerance?"),
        ("launch --tol 1", "'--tol' is not an option of simctl launch"),
        ("launch --games", "--games: expected one argument"),
        ("leaves", "required: --out"),
        ("moves", "required: POSITION"),
    ],
)
def test_slips_are_named(line, cause):
    assert cause in refusal(*line.split())


@pytest.mark.parametrize("number", ["-3", "-0.5", "-0,5", "-1e1", "-.5"])
def test_a_negative_number_is_a_value(number):
    given = parse(api.launch, ["--min-value", number, "--integer"])["min_value"]
    assert api.launch.options(min_value=given).min_value == float(number.replace(",", "."))


def test_arguments_may_stand_among_the_options():
    given = parse(api.prob, ["BOOT", "--held", "B", "ZOO", "--no-blanks"])
    assert (given["words"], given["held"], given["blanks"]) == (["BOOT", "ZOO"], "B", False)
