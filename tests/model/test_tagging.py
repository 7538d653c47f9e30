import shutil
import subprocess
import sys
from random import Random

import onnx
import pytest
import torch
from hypothesis import given

from cner_model import Entity, Tagger
from cner_model.annotations import scoring
from cner_model.annotations.bootstrap import paired_difference
from cner_model.annotations.scoring import Counts
from cner_model.description import read_description
from cner_model.errors import ModelError
from cner_model.network.storage import load_network
from cner_model.runtime.eager import EagerEngine
from cner_model.runtime.predictor import Predictor
from cner_model.text.segmentation import sentence_ranges, tokenise
from cner_model.training.augmentation import STYLES
from cner_resources import bundled_model
from tests.strategies import documents, texts


@pytest.fixture(scope="module")
def bundled():
    return Tagger.load(bundled_model(), device="cpu")


def found(tagger, text):
    return [(text[s.start : s.end], s.label, s.assertion) for s in next(tagger.tag([text]))]


@given(texts)
def test_tokens_keep_exact_offsets_and_lose_nothing(text):
    tokens = tokenise(text)
    pieces = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert "".join(pieces) == "".join(text.replace("\ufeff", "").split())


def test_hard_wrapped_lines_are_rejoined_and_lists_are_not():
    wrapped = (
        "She was seen by Dr. Lee in the clinic today for crushing chest\npain that began at rest."
    )
    text = f"{wrapped}\nMEDICATIONS:\naspirin\nheparin"
    assert [text[a:b] for a, b in sentence_ranges(text)] == [
        wrapped,
        "MEDICATIONS:",
        "aspirin",
        "heparin",
    ]


@pytest.mark.parametrize("style", STYLES)
@given(note=documents(overlaps=False))
def test_augmenting_keeps_each_spans_words(style, note):
    def words(document):
        return [
            "".join(document.text[s.start : s.end].split()).upper().lower()
            for s in document.entities
        ]

    assert words(STYLES[style](note, Random(0))) == words(note)


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_the_bundled_model_reads_a_plain_sentence(bundled, case):
    text = "She denies chest pain. A chest x-ray showed pneumonia, treated with ceftriaxone."
    assert found(bundled, case(text)) == [
        (case("chest pain"), "problem", "absent"),
        (case("A chest x-ray"), "test", None),
        (case("pneumonia"), "problem", "present"),
        (case("ceftriaxone"), "treatment", None),
    ]


def test_a_sentence_longer_than_the_encoders_window_is_tagged_whole(bundled):
    text = "she takes aspirin for headache and " * 300 + "she has diabetes"
    spans = found(bundled, text)
    assert sum(words == "aspirin" for words, *_ in spans) == 300
    assert spans[-1][:2] == ("diabetes", "problem")


def test_a_notes_spans_and_scores_depend_on_that_note_alone(bundled, sample_notes):
    texts = [note.text for note in sample_notes]
    texts.append(f"{texts[0]}\n{texts[1]}")
    alone = [next(bundled.tag([text])) for text in texts]
    assert list(bundled.tag(texts)) == alone
    assert list(Tagger.load(bundled_model(), threads=1).tag(texts[::-1])) == alone[::-1]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_torch_reads_a_note_alike_in_any_company(device, tiny_model, sample_notes):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs CUDA")
    network, batches = load_network(tiny_model).to(device), []
    network.register_forward_pre_hook(lambda _, given: batches.append(given[0]["pieces"].tolist()))
    predict = Predictor(read_description(tiny_model), EagerEngine(network))
    texts = [note.text for note in sample_notes[:4]]
    alone = [predict([text])[0] for text in texts]
    batches_alone, batches[:] = batches[:], []
    assert (predict(texts), batches) == (alone, batches_alone)


@pytest.mark.gpu
def test_a_gpu_agrees_with_the_cpu(bundled, sample_notes):
    if not (torch.cuda.is_available() or torch.backends.mps.is_available()):
        pytest.skip("needs CUDA or MPS")
    gpu = Tagger.load(bundled_model(), device="cuda" if torch.cuda.is_available() else "mps")
    texts = [note.text for note in sample_notes]
    assert (
        scoring.score_documents(
            bundled.annotate(texts), (n.entities for n in gpu.annotate(texts))
        ).micro.f1
        >= 0.98
    )


def test_tagging_imports_neither_torch_nor_qt():
    script = (
        "import sys, cner_model, cner_resources;"
        "list(cner_model.Tagger.load(cner_resources.bundled_model()).tag(['Rash.']));"
        "print({'torch', 'PySide6', 'sqlalchemy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    "name", ["model.json", "network.int8.onnx", "weights-1.safetensors", "tokenizer.json"]
)
def test_a_model_cut_short_is_named_for_what_it_is(tiny_model, tmp_path, name):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(ModelError, match="damaged or incomplete"):
        Tagger.load(folder)


def test_a_newer_model_says_so(tmp_path):
    (tmp_path / "model.json").write_text('{"format": 99}')
    with pytest.raises(ModelError, match="needs a newer"):
        Tagger.load(tmp_path)


def test_a_model_cannot_read_outside_itself(tiny_model, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    graph = folder / "network.int8.onnx"
    onnx.save(onnx.load(graph), tmp_path / "g.onnx", save_as_external_data=True, location="outside")
    shutil.copy(tmp_path / "g.onnx", graph)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ModelError, match="damaged"):
        Tagger.load(folder)
    graph.unlink()
    graph.symlink_to(tiny_model / graph.name)
    with pytest.raises(ModelError, match="is a link"):
        Tagger.load(folder)


def test_a_model_cannot_bring_code(tiny_model, tmp_path):
    from cner_model.network.storage import load_network

    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / "theirs.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = (folder / "encoder.json").read_text()
    (folder / "encoder.json").write_text('{"auto_map": {"AutoModel": "theirs.Model"},' + config[1:])
    assert type(load_network(folder).embedders[0].encoder).__name__ == "BertModel"
    assert not (tmp_path / "ran").exists()


def test_overlap_uses_each_span_once():
    gold = [Entity(0, 4, "a"), Entity(5, 9, "a"), Entity(10, 14, "b")]
    assert scoring.overlap(gold, [Entity(0, 14, "a")]).micro == Counts(1, 0, 2)
    assert scoring.overlap(gold, [Entity(0, 9, "a"), Entity(0, 2, "a")]).micro == Counts(2, 0, 1)


def test_a_corpus_that_marks_only_absent_counts_false_alarms():
    gold = [Entity(0, 4, "problem", {"assertion": "absent"}), Entity(5, 9, "problem")]
    guess = [span.with_attribute("assertion", "absent") for span in gold]
    assert scoring.attribute_score("assertion", [(gold, guess)]).labels == {
        "absent": Counts(1, 1, 0)
    }


def test_the_paired_bootstrap_tells_a_gain_from_noise():
    base = [Counts(8, 2, 2)] * 30
    assert paired_difference(base, [Counts(9, 1, 1)] * 30).p_value < 0.01
    mixed = paired_difference(base, [Counts(9, 1, 1), Counts(7, 3, 3)] * 15)
    assert (mixed.low < 0 < mixed.high, mixed.p_value > 0.5) == (True, True)
