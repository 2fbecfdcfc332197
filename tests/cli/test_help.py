import os
import re
import shlex
import subprocess
import sys

import click
import pytest
from click.shell_completion import ShellComplete

from rbmcli import __version__
from rbmcli.cli import main, terminal

PROGRAMS = {"rbm": main.rbm, "hopfield": main.hopfield}


def below(context):
    """The contexts of all the commands under a group, at any depth."""
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            yield (child := click.Context(group.get_command(context, name), context, name))
            yield from below(child)


CONTEXTS = {
    context.command_path: context
    for name, group in PROGRAMS.items()
    for context in below(click.Context(group, info_name=name, **main.SETTINGS))
}


@pytest.mark.parametrize("path", CONTEXTS)
def test_every_option_is_explained_and_gives_its_default(path):
    context = CONTEXTS[path]
    options = [param for param in context.command.params if isinstance(param, click.Option)]
    assert [option.name for option in options if not option.help] == []
    valued = [o for o in options if not o.required and (o.secondary_opts or not o.is_flag)]
    assert [o.name for o in valued if "[default: " not in o.get_help_record(context)[1]] == []


@pytest.mark.parametrize("path", CONTEXTS)
def test_a_command_is_the_one_that_its_name_asks_for(path):
    assert CONTEXTS[path].command.name == path.split()[-1]


@pytest.mark.parametrize("path", CONTEXTS)
def test_every_command_has_an_example_that_parses(run, path):
    lines = run(f"{path} --help").stdout.splitlines()
    examples = [line.split(": ", 1)[1] for line in lines if line.startswith("  Example: ")]
    stages = [stage for example in examples for stage in re.split(r" (?:\||&&|;) ", example)]
    assert any(stage.startswith(path) for stage in stages)
    for stage in (stage for stage in stages if stage.startswith(tuple(PROGRAMS))):
        called = max(filter(stage.startswith, CONTEXTS), key=len)
        parser = CONTEXTS[called].command.make_parser(CONTEXTS[called])
        _, left_over, _ = parser.parse_args(shlex.split(stage.removeprefix(called)))
        assert left_over == []


@pytest.mark.parametrize("program", PROGRAMS)
def test_commands_are_listed_under_their_tasks_a_line_each(run, program):
    paragraphs = run(f"{program} --help").stdout.split("\n\n")
    for title, names in PROGRAMS[program].tasks.items():
        paragraph = next(text for text in paragraphs if text.startswith(f"{title}:"))
        assert [line.split()[0] for line in paragraph.splitlines()[1:]] == list(names)


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("rbm trian", "'rbm train'"),
        ("hopfield RECALL", "'hopfield recall'"),
        ("rbm anneal", "'hopfield anneal'"),
        ("rbm help", "'rbm --help'"),
        ("rbm xyz", "'rbm --help' lists them"),
        ("rbm train --hiden 3", "--hidden"),
    ],
)
def test_a_mistyped_name_gets_a_suggestion(run, line, hint):
    assert hint in run(line, status=2).stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("words", "start", "expected"),
    [
        ("", "tra", [("plain", "train"), ("plain", "transform")]),
        ("train", "--hid", [("plain", "--hidden")]),
        ("train --method", "pt", [("plain", "pt"), ("plain", "ptt")]),
        ("train", "da", [("file", "da")]),
        ("sample -m", "r", [("file", "r")]),
        ("train --ignore", "", []),
    ],
)
def test_completion(words, start, expected):
    items = ShellComplete(main.rbm, {}, "rbm", "").get_completions(words.split(), start)
    assert [(item.type, item.value) for item in items] == expected


def test_help_and_completion_import_no_numpy():
    code = """
import sys
from click.shell_completion import ShellComplete
from rbmcli.cli.main import hopfield, rbm
for program in rbm, hopfield:
    program.main(["--help"], standalone_mode=False)
    for name in program.names:
        program.main([name, "--help"], standalone_mode=False)
        ShellComplete(program, {}, "", "").get_completions([name], "-")
sys.exit("numpy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code], stdout=subprocess.DEVNULL).returncode == 0


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_package_runs_as_a_module(program):
    printed = subprocess.check_output([sys.executable, "-m", "rbmcli", program, "--version"])
    assert printed.decode() == f"rbmcli {__version__}{os.linesep}"


@pytest.mark.parametrize("start", [["/bin/rbm"], ["/lib/rbmcli/__main__.py", "rbm"]])
def test_history_names_the_command_however_it_was_started(monkeypatch, start):
    monkeypatch.setattr(sys, "argv", [*start, "train", "my data.csv"])
    assert terminal.command_line() == "rbm train 'my data.csv'"
