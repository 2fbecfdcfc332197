import os
import shlex
import subprocess
import sys

import click
import pytest
from click.shell_completion import ShellComplete

from rbmcli import __version__
from rbmcli.cli import main, terminal

PROGRAMS = {"rbm": main.rbm, "hopfield": main.hopfield}
COMMANDS = [(name, command) for name, group in PROGRAMS.items() for command in group.locations]


def context_of(program, name):
    top = click.Context(PROGRAMS[program], **main.SETTINGS)
    return click.Context(PROGRAMS[program].get_command(top, name), top, name)


@pytest.mark.parametrize(("program", "name"), COMMANDS)
def test_every_option_is_explained_and_gives_its_default(program, name):
    context = context_of(program, name)
    options = [param for param in context.command.params if isinstance(param, click.Option)]
    assert [option.name for option in options if not option.help] == []
    valued = [o for o in options if not o.required and (o.secondary_opts or not o.is_flag)]
    assert [o.name for o in valued if "[default: " not in o.get_help_record(context)[1]] == []


@pytest.mark.parametrize(("program", "name"), COMMANDS)
def test_every_command_has_an_example_that_parses(run, program, name):
    lines = run(f"{program} {name} --help").stdout.splitlines()
    examples = [line.split(": ", 1)[1] for line in lines if line.startswith("  Example: ")]
    stages = [shlex.split(stage) for example in examples for stage in example.split(" | ")]
    assert [program, name] in [stage[:2] for stage in stages]
    for first, second, *arguments in (stage for stage in stages if stage[0] in PROGRAMS):
        context = context_of(first, second)
        _, left_over, _ = context.command.make_parser(context).parse_args(arguments)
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
    for name in program.locations:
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
