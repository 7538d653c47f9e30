"""What the name of an output says of its format."""

from pathlib import Path

from cner_desktop.formats import DEFAULT_FORMAT, WRITABLE, Format, OneFile, writable_format


def output_format(out: Path, name: str | None) -> Format:
    """The named one, or else that of the extension, or else the default."""
    if name is not None:
        return writable_format(name)
    return format_by_extension(out) or WRITABLE[DEFAULT_FORMAT]


def format_by_extension(out: Path) -> Format | None:
    """Of several formats that share an extension, the one that it is the name of."""
    suffix = out.suffix.lower()
    fitting = [
        format
        for format in WRITABLE.values()
        if isinstance(format.writer, OneFile) and format.writer.suffix == suffix
    ]
    return min(fitting, key=lambda format: f".{format.name}" != suffix, default=None)
