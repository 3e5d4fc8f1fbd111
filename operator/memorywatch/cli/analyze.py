from pathlib import Path

import click

from memorywatch.cli.common import Failure, label_options


@click.command(epilog="Example: memorywatch analyze controller.json.gz counts.json -o json")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option(
    "-o", "--output", type=click.Choice(["text", "json"], case_sensitive=False), default="text", show_default=True
)
@label_options
def analyze(files: tuple[Path, ...], output: str, cluster_label: str, namespace_label: str, pod_label: str) -> None:
    """Diagnose saved series, without a cluster.

    Each FILE is the JSON answer to a Prometheus range query, plain or gzipped. All are judged together,
    as of their last sample.
    """
    from memorywatch.diagnosis import diagnose
    from memorywatch.model.assembly import all_histories
    from memorywatch.reports.data import as_json
    from memorywatch.reports.text import as_text
    from memorywatch.sources.errors import InputError
    from memorywatch.sources.files import read_files
    from memorywatch.sources.labels import LabelNames

    try:
        builder = read_files(files, LabelNames(cluster_label, namespace_label, pod_label))
    except InputError as error:
        raise Failure(error) from None
    now = builder.grid.span.end
    diagnoses = [diagnose(history, now) for history in all_histories(builder)]
    click.echo({"text": as_text, "json": as_json}[output](diagnoses, now))
