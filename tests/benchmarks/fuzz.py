"""Fuzzes each of our parsers with atheris. A refusal is the only allowed failure.

    python -m tests.benchmarks.fuzz [SECONDS [PARSER...]]

Needs `pip install atheris`. An input that fails is saved in the current folder.
"""

import base64
import io
import json
import subprocess
import sys
import tarfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

TEXT = "😀 No chest\r\npain .\nGave aspirin ."
ATTACHMENT = {"contentType": "text/html", "data": base64.b64encode(b"<p>Rash</p>").decode()}
EHOST = """<annotations><annotation><mention id="1"/><annotator>a</annotator>
<span start="6" end="11"/>
<spannedText>chest</spannedText></annotation><classMention id="1"><mentionClass id="x"/>
<hasSlotMention id="2"/></classMention><stringSlotMention id="2"><mentionSlot id="Assertion"/>
<stringSlotMentionValue value="absent"/></stringSlotMention></annotations>"""
# The file that each parser reads, and its first inputs: formats that we write, or else bytes.
PARSERS = {
    "i2b2": ("n.con", ["i2b2"]),
    "brat": ("n.ann", ["brat"]),
    "conll": ("n.conll", ["conll", "conll-bioes"]),
    "json": ("n.json", ["jsonl", "doccano", "prodigy", "label-studio"]),
    "fhir": (
        "n.json",
        [
            json.dumps(
                {"resourceType": "DocumentReference", "content": [{"attachment": ATTACHMENT}]}
            ).encode()
        ],
    ),
    "xmi": ("n.xmi", ["xmi"]),
    "ehost": ("n.txt.knowtator.xml", [EHOST.encode()]),
    "table": (
        "n.csv",
        [b'Title\n\nid;MRN;text\n007;1;"a\n""b"""\n', "id\ttext\n1\ta".encode("utf-16")],
    ),
    "archive": ("n.tar", []),
    "vectors": ("n.vec", [b"a 1 2\nb 3 4\n", b"1 2\na \0\0\x80?\0\0\0@\n"]),
}


def first_inputs(name, scratch):
    from cner_desktop.formats import WRITABLE, Report, write_documents
    from cner_model import Document, Entity

    file_name, seeds = PARSERS[name]
    note = Document(
        "n", TEXT, (Entity(5, 16, "problem", {"assertion": "absent"}),), meta={"a": "b"}
    )
    for seed in seeds:
        if isinstance(seed, str):
            write_documents([note], out := scratch / seed, WRITABLE[seed], Report())
            seed = (out / file_name if out.is_dir() else out).read_bytes()
        yield seed
    if not seeds:
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
            archive.add(scratch / "in/n.txt", "a/n.txt")
        yield packed.getvalue()[:2048]


def fuzz(name, seconds, scratch):
    import atheris

    with atheris.instrument_imports(include=["cner_desktop.formats", "cner_model"]):
        from cner_desktop.formats import Report, read_documents
        from cner_model import CnerError

        if name == "vectors":
            from cner_model.embedders.vector_files import read_vectors

    for folder in ("in", "corpus"):
        (scratch / folder).mkdir()
    (scratch / "in/n.txt").write_bytes(TEXT.encode())
    for number, data in enumerate(first_inputs(name, scratch)):
        (scratch / "corpus" / str(number)).write_bytes(data)
    target = scratch / "in" / PARSERS[name][0]

    def read(data):
        target.write_bytes(data)
        if name == "vectors":
            with suppress(CnerError):
                read_vectors(target, (), 100)
            return
        for note in read_documents([target], Report()):
            (note.id + note.text).encode()
            assert all(0 <= span.start < span.end <= len(note.text) for span in note.entities or ())

    limits = f"-max_total_time={seconds}", "-rss_limit_mb=2048", "-timeout=20", "-max_len=4096"
    atheris.Setup([name, str(scratch / "corpus"), *limits, f"-artifact_prefix={name}-"], read)
    atheris.Fuzz()


if __name__ == "__main__":
    seconds, *names = sys.argv[1:] or ["600"]
    if seconds == "--one":
        fuzz(names[0], names[1], Path(names[2]))
    for name in names or PARSERS:
        with TemporaryDirectory() as folder:
            command = sys.executable, "-m", __spec__.name, "--one", name, seconds, folder
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        lines = (done.stderr + done.stdout).splitlines()
        print(f"{name}:", *(lines[-25:] if done.returncode else lines[-1:]), sep="\n  ", flush=True)
