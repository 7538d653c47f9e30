"""What the XML formats share."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from cner_desktop.formats.io.report import FormatError
from cner_desktop.formats.io.sources import Source


def parsed(source: Source) -> Element:
    data = source.data()
    if not data.strip():
        raise FormatError("it is empty.")
    try:
        return fromstring(data)
    except DefusedXmlException as error:
        raise FormatError("it declares XML entities, which CNER never expands.") from error
    except (ParseError, LookupError, ValueError) as error:
        raise FormatError(f"it is not whole XML: {error}.") from error


def offset(element: Element, name: str, default: str = "") -> int:
    value = element.get(name, default).strip()
    if not (value.isascii() and value.isdigit() and len(value) < 10):
        raise FormatError(f'its "{name}" is not an offset.')
    return int(value)
