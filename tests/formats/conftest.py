import pytest

from cner_desktop.formats import ReadOptions, Report, read_documents


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def read(tmp_path, report):
    """Saves the files, given as {name: text or bytes}, and reads their folder."""

    def run(files, **options):
        for name, content in files.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_documents([tmp_path / "in"], report, ReadOptions(**options)))

    return run
