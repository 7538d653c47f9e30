"""A note's file, in any of the XML formats."""

from xml.etree.ElementTree import Element

from cner_desktop.formats.annotations.common.attributes import must_be_read_as_named
from cner_desktop.formats.io.report import Report
from cner_desktop.formats.io.xml_files import Remark, written
from cner_model import Document


def note_file(root: Element, note: Document, report: Report) -> str:
    """With the remarks that it needs to be read back as it is."""
    remarks = [Remark.UNFINISHED] if note.entities is not None and not note.is_finished else []
    remarks += [Remark.AS_NAMED] if must_be_read_as_named(note) else []
    content, replaced = written(root, *remarks)
    report.notice("Control characters written as spaces or \ufffd", note.id, count=replaced)
    return content
