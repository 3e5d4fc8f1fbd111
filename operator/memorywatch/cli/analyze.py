import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memorywatch.cli.common import Failure, label_options
from memorywatch.cli.reporting import EXIT_CODES, Reporter, report_options
from memorywatch.model.signals import SIGNALS, WORKING_SET

if TYPE_CHECKING:
    from memorywatch.sources.tables import Hints

_MARKS = {"point": ".", "comma": ","}
# A limit below this is a figure whose unit was forgotten.
_SMALLEST_LIMIT = 1e6


@click.command(epilog=f"{EXIT_CODES}\n\nExample: memorywatch analyze grafana.csv --limit 512Mi -o html > report.html")
@click.argument(
    "files", metavar="[FILE]...", nargs=-1, type=click.Path(readable=False, allow_dash=True, path_type=Path)
)
@report_options
@click.option("--limit", metavar="SIZE", help="The memory limit, such as 512Mi. It replaces any in the files.")
@click.option(
    "--date-order", type=click.Choice(["day-first", "month-first"], case_sensitive=False), help="For 01/02/2026 in CSV."
)
@click.option("--decimal", type=click.Choice(list(_MARKS), case_sensitive=False), help="The decimal mark in CSV.")
@click.option("--unit", metavar="UNIT", help="Of memory in CSV that names none, such as MiB. [default: bytes]")
@click.option("--metric", metavar="NAME", help="The metric of series that name none.")
@label_options
def analyze(files: tuple[Path, ...], output: str, fail_on: str | None, limit: str | None, **said: str) -> None:
    """Diagnose saved series, without a cluster.

    A FILE is the JSON answer to a Prometheus range query, CSV from Grafana or a spreadsheet, or what `export`
    wrote; plain or gzipped. With no FILE, or with -, standard input is read. All are judged together, as of
    their last sample.
    """
    from memorywatch.sources.errors import InputError
    from memorywatch.sources.files import read_histories, with_limit
    from memorywatch.sources.labels import LabelNames
    from memorywatch.sources.reading import STDIN

    if not files and sys.stdin.isatty():
        raise Failure("Give a FILE, or pipe one in")
    reporter, limit_bytes = Reporter(output), None if limit is None else _limit_bytes(limit)
    names = LabelNames(said["cluster_label"], said["namespace_label"], said["pod_label"])
    try:
        now, histories = read_histories(files or [STDIN], names, _hints(said))
        for history in histories:
            reporter.judge(with_limit(history, limit_bytes) if limit_bytes else history, now)
    except InputError as error:
        raise Failure(error) from None
    reporter.finish(now, fail_on)


def _limit_bytes(text: str) -> float:
    from memorywatch.sources.tables.amounts import quantity

    amount = quantity(text)
    if not amount or not _SMALLEST_LIMIT <= amount < 2**60:
        raise Failure(f"--limit: {text!r} is no memory limit. Write it with its unit, such as 512Mi or 1.5Gi")
    return amount


def _hints(said: dict[str, str]) -> "Hints":
    from memorywatch.sources.tables import Hints
    from memorywatch.sources.tables.amounts import factor_of

    unit, metric = said["unit"], said["metric"] or ""
    if unit and not factor_of(unit):
        raise Failure(f"--unit: {unit!r} is no unit of memory. Write B, kB, MB, GB, KiB, MiB or GiB")
    if metric and not any(metric in signal.metrics for signal in SIGNALS):
        raise Failure(f"--metric: MemoryWatch does not read {metric!r}. Give one such as {WORKING_SET.metrics[0]}")
    return Hints(said["date_order"] or "", _MARKS.get(said["decimal"], ""), factor_of(unit or "") or 0, metric)
