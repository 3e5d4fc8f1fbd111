from pathlib import Path

import click

from memorywatch.cli.common import Failure, label_options
from memorywatch.cli.reporting import Reporter, report_options


@click.command(epilog="Example: memorywatch analyze controller.json.gz counts.json -o json")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@report_options
@label_options
def analyze(
    files: tuple[Path, ...], output: str, fail_on: str | None, cluster_label: str, namespace_label: str, pod_label: str
) -> None:
    """Diagnose saved series, without a cluster.

    Each FILE is the JSON answer to a Prometheus range query, plain or gzipped. All are judged together,
    as of their last sample.
    """
    from memorywatch.model.assembly import all_histories
    from memorywatch.sources.errors import InputError
    from memorywatch.sources.files import read_files
    from memorywatch.sources.labels import LabelNames

    try:
        builder = read_files(files, LabelNames(cluster_label, namespace_label, pod_label))
    except InputError as error:
        raise Failure(error) from None
    now = builder.grid.span.end
    reporter = Reporter(output)
    for history in all_histories(builder):
        reporter.judge(history, now)
    reporter.finish(now, fail_on)
