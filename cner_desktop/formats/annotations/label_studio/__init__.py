"""Label Studio's JSON: a list of tasks, with people's annotations and models' predictions."""

from cner_desktop.formats.annotations.label_studio.reading import read, recognises
from cner_desktop.formats.annotations.label_studio.writing import write
from cner_desktop.formats.base import Format, OneFile, RecordReader
from cner_desktop.formats.losses import Detail, all_but

FORMAT = Format(
    name="label-studio",
    title="Label Studio JSON",
    records=RecordReader(recognises, read),
    writer=OneFile(".json", write),
    loses=all_but(
        Detail.ASSERTION,
        Detail.ATTRIBUTE,
        Detail.RELATION,
        Detail.SCORE,
        Detail.ANNOTATOR,
        Detail.PATIENT,
        Detail.DATE,
        Detail.METADATA,
    ),
)
