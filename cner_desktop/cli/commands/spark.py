"""spark."""

from typing import Annotated

import typer

from cner_desktop.cli import options
from cner_desktop.cli.console import conclude
from cner_desktop.formats import Report
from cner_model import CnerError
from cner_resources import bundled_model


def spark(
    source: Annotated[str, typer.Argument(help="Parquet files, wherever Spark can read them.")],
    out: Annotated[str, typer.Option(help="A new Parquet folder.")],
    text_column: Annotated[str, typer.Option(metavar="NAME")] = "text",
    model: options.Model = None,
    master: Annotated[str | None, typer.Option(metavar="URL", help="As Spark spells it.")] = None,
) -> None:
    """Tag a Parquet table on Spark, adding the columns `spans` and `error`."""
    try:
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException
        from pyspark.sql import SparkSession

        from cner_model.spark import tag_frame
    except ImportError as error:
        raise CnerError("This needs Java, and: pip install 'cner-desktop[spark]'") from error

    builder, report = SparkSession.Builder().appName("cner"), Report()
    builder = builder.config("spark.ui.enabled", "false")
    # Notes are long, and Spark's default of 10,000 rows a batch would fill a worker's memory.
    builder = builder.config("spark.sql.execution.arrow.maxRecordsPerBatch", "500")
    builder = builder.config("spark.hadoop.fs.permissions.umask-mode", "077")
    try:
        with (builder.master(master) if master else builder).getOrCreate() as session:
            tagged = tag_frame(session.read.parquet(source), model or bundled_model(), text_column)
            tagged.write.parquet(out)
            failed = session.read.parquet(out).where("error is not null").count()
    except (PySparkException, Py4JError) as error:
        cause = " ".join(str(error).strip().splitlines()[:2])
        raise CnerError(f"Spark has stopped: {cause}") from error
    if failed:
        report.refuse(out, f"rows that have an error and no spans: {failed:,}.")
    conclude(report, f"Wrote {out}.")
