"""eHOST's projects: corpus/NAME.txt, with its spans in saved/NAME.txt.knowtator.xml."""

from cner_desktop.formats.annotations.knowtator.layout import ENDING, FOLDERS
from cner_desktop.formats.annotations.knowtator.reading import partners, read
from cner_desktop.formats.annotations.knowtator.schema import schema_file
from cner_desktop.formats.annotations.knowtator.writing import render
from cner_desktop.formats.base import FilesPerNote, Format
from cner_desktop.formats.losses import Detail, all_but

FORMAT = Format(
    name="ehost",
    title="eHOST Knowtator XML",
    patterns=(f"*{ENDING}",),
    read=read,
    partners=partners,
    writer=FilesPerNote(tuple(FOLDERS), render, schema_file, folders=FOLDERS),
    # The writer counts the codes and the annotators that do not fit.
    loses=all_but(
        Detail.ASSERTION,
        Detail.ATTRIBUTE,
        Detail.CODE,
        Detail.FRAGMENTS,
        Detail.RELATION,
        Detail.RELATION_ATTRIBUTE,
        Detail.ANNOTATOR,
    ),
)
