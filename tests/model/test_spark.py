import json
import shutil
import sys

import pyarrow
import pytest
from pyarrow import parquet

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="needs a Java runtime")


def test_two_executors_give_the_spans_of_cner_tag(cner, sample_notes, tmp_path, monkeypatch):
    texts = [note.text for note in sample_notes[:3]]
    (tmp_path / "in").mkdir()
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.txt").write_text(text, "utf-8")
        cner(
            "tag",
            tmp_path / f"{number}.txt",
            "--out",
            tmp_path / f"{number}.jsonl",
            "--format",
            "jsonl",
        )
    cells = [[texts[0].encode(), None], [texts[1].encode(), b"\xff"], [texts[2].encode(), b" "]]
    for number, pair in enumerate(cells):
        table = {"id": [number, -1], "text": pyarrow.array(pair).view(pyarrow.string())}
        parquet.write_table(pyarrow.table(table), tmp_path / "in" / f"{number}.parquet")
    # Were a worker to import either, the job would fail.
    (tmp_path / "barred").mkdir()
    for name in ("torch", "PySide6"):
        (tmp_path / "barred" / f"{name}.py").write_text("raise SystemExit('not wanted here')")
    import pyspark

    settings = {
        "PYTHONPATH": tmp_path / "barred",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": pyspark.__path__[0],
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    done = cner(
        "spark", tmp_path / "in", "--out", tmp_path / "out", "--master", "local-cluster[2,1,1024]"
    )
    assert "no spans: 3" in done.stderr, done.stderr
    rows = parquet.read_table(tmp_path / "out", columns=["id", "spans", "error"]).to_pylist()
    assert sorted(row["error"] for row in rows if row["id"] < 0) == [
        "The text is not UTF-8.",
        "There is no text.",
        "There is no text.",
    ]
    for row in (row for row in rows if row["id"] >= 0):
        expected = json.loads((tmp_path / f"{row['id']}.jsonl").read_text("utf-8"))["spans"]
        found = [{k: v for k, v in span.items() if v is not None} for span in row["spans"]]
        # Spark's column holds flat spans, which have no scores for attributes.
        flat = [{key: span[key] for key in span.keys() - {"scores"}} for span in expected]
        assert found == flat != []
    written = [tmp_path / "out", *(tmp_path / "out").iterdir()]
    assert {path.stat().st_mode & 0o077 for path in written} == {0}
