"""What several commands share."""

import click

from memorywatch.model.units import printable


class Failure(click.ClickException):
    """One line on standard error, and exit code 2."""

    exit_code = 2

    def __init__(self, cause: object) -> None:
        super().__init__(printable(str(cause)))


cluster_label = click.option(
    "--cluster-label",
    metavar="LABEL",
    default="cluster",
    show_default=True,
    help="The label that tells clusters apart. Series that differ in it are never combined.",
)
