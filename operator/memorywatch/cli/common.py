"""What several commands share."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import click

from memorywatch.model.promql import label_name
from memorywatch.model.units import printable

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")


class Failure(click.ClickException):
    """One line on standard error, and exit code 2."""

    exit_code = 2

    def __init__(self, cause: object) -> None:
        super().__init__(printable(str(cause)))


def note(text: str) -> None:
    """A line for the person, which stays out of a redirected report."""
    click.echo(printable(text), err=True)


def with_progress(items: Iterable[T], count: int, label: str) -> Iterator[T]:
    """Shows a bar while the items are worked on, if standard error is a terminal."""
    is_hidden = count < 2 or not sys.stderr.isatty()
    with click.progressbar(items, count, label, hidden=is_hidden, show_pos=True, file=sys.stderr) as bar:
        yield from bar


def _checked_label(_: click.Context, option: click.Parameter, name: str) -> str:
    try:
        return label_name(name) if name or option.name == "cluster_label" else name
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def label_options(command: F) -> F:
    for label, default, meaning in (
        ("pod", "", "The label that holds the pod's name, if it is none of the usual ones."),
        ("namespace", "", "The label that holds the namespace, if it is none of the usual ones."),
        ("cluster", "cluster", "The label that tells clusters apart. [default: cluster]"),
    ):
        option = click.option(
            f"--{label}-label", metavar="LABEL", default=default, callback=_checked_label, help=meaning
        )
        command = option(command)
    return command
