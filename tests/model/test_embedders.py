import gzip
import json
import zipfile
from collections import Counter

import h5py
import numpy as np
import pytest
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from cner_model import Tagger
from cner_model.embedders.elmo import ElmoEmbedder
from cner_model.embedders.elmo_files import read_elmo
from cner_model.embedders.features import ElmoCharacters, featurise
from cner_model.embedders.vector_files import read_vectors
from cner_model.embedders.words import WordEmbedder
from cner_model.errors import TrainingError
from cner_model.network.storage import load_network
from cner_model.text.segmentation import tokenise
from cner_model.training.run import train

VECTORS = {"the": [0.5, -1.0], "rash": [2.0, 0.25], "café": [1.0, 3.0], "gout": [4.0, 5.0]}
LINES = "".join(f"{word} {a} {b}\n" for word, (a, b) in VECTORS.items()).encode()
BINARY = b"4 2\n" + b"".join(
    f"{word} ".encode() + np.float32(values).tobytes() + b"\n" for word, values in VECTORS.items()
)


def embedded(embedder, *texts):
    arrays = featurise([embedder.featuriser], [tokenise(text, at_spaces=True) for text in texts])
    with torch.no_grad():
        return embedder.eval()({name: torch.from_numpy(each) for name, each in arrays.items()})


def test_elmo_matches_allennlps_fixture(shared):
    folder = shared / "samples/elmo-fixture"
    elmo = ElmoEmbedder.create({"source": str(folder), "mix": "learned"}, Counter())
    # Only each list's first sentence was computed from a state of zeros.
    sentences = [each[0] for each in json.loads((folder / "sentences.json").read_text())]
    for number, layers in enumerate(embedded(elmo, *sentences)):
        with h5py.File(folder / f"lm_embeddings_{number}.hdf5") as file:
            expected = np.concatenate(file["0"][...], axis=-1)
        assert np.abs(layers[: len(expected), -1].numpy() - expected).max() < 1e-5
    words = (folder / "vocab_test.txt").read_text("utf-8").split()
    plain = [number for number, word in enumerate(words) if word not in ("<S>", "</S>")]
    with h5py.File(folder / "elmo_token_embeddings.hdf5") as file:
        expected = file["embedding"][...][plain]
    ours = embedded(elmo, *(words[number] for number in plain))[:, 0, 0, :16]
    assert np.abs(ours.numpy() - expected).max() < 1e-5


def test_elmo_keeps_48_bytes_of_a_word():
    (slots,) = ElmoCharacters()([tokenise("é" * 30)])["elmo"][0, 1:2].tolist()
    assert slots == [258, *("é" * 24).encode(), 259]


def test_an_untrained_mix_is_the_plain_mean(toy_elmo):
    plain, learned = (
        ElmoEmbedder.create({"source": str(toy_elmo), "mix": mix}, Counter())
        for mix in ("plain", "learned")
    )
    assert torch.allclose(
        learned.tuned(embedded(learned, "a rash")), embedded(plain, "a rash"), atol=1e-6
    )


def test_frozen_vectors_are_computed_once_a_run(small_run, toy_elmo, tmp_path):
    calls = Counter()
    hook = torch.nn.modules.module.register_module_forward_hook(
        lambda module, *_: calls.update([epochs] * isinstance(module, ElmoEmbedder))
    )
    for epochs in (1, 3):
        train(small_run("zhu2018", {"elmo": str(toy_elmo)}, epochs=epochs), tmp_path / str(epochs))
    hook.remove()
    assert calls[1] == calls[3] > 0
    assert load_network(tmp_path / "3").embedders[0].layer_weights.abs().sum() > 0


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("glove.txt", LINES),
        ("crlf.txt", b"\xef\xbb\xbf" + LINES.replace(b"\n", b" \r\n")),
        ("spaced.txt", LINES + b". . . 1 2\n"),
        ("word2vec.txt", b"4 2\n" + LINES),
        ("word2vec.bin", BINARY),
        ("word2vec.bin.gz", gzip.compress(BINARY)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_vector_files_give_the_wanted_and_the_commonest_words(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    found = read_vectors(tmp_path / name, {"café", "gout", "."}, commonest=1)
    assert {word: list(vector) for word, vector in found.items()} == {
        word: VECTORS[word] for word in ("the", "café", "gout")
    }


@pytest.mark.parametrize(
    "data",
    [
        b"",
        BINARY[:-5],
        LINES + b"short 1\n",
        b"just some words\n",
        # Sizes that no memory, and no index, could hold.
        BINARY.replace(b"4 2", b"4 " + b"9" * 15),
        BINARY.replace(b"4 2", b"4 " + b"9" * 80),
        BINARY.replace(b"4 2", b"9" * 80 + b" 2"),
    ],
    ids=range(7),
)
def test_a_broken_vector_file_is_named(tmp_path, data):
    (tmp_path / "v.txt").write_bytes(data)
    with pytest.raises(TrainingError, match="txt is not a whole GloVe or Word2vec file"):
        read_vectors(tmp_path / "v.txt", (), 10)


@pytest.mark.parametrize("read", [read_elmo, lambda path: read_vectors(path, (), 10)])
@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [("flag_bits", 1, "encrypted"), ("compress_type", 9, "compression")],
)
def test_a_zip_that_cannot_be_unpacked_is_named(tmp_path, read, field, value, cause):
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.writestr("options.json", LINES)
        setattr(archive.getinfo("options.json"), field, value)
    with pytest.raises(TrainingError, match=f"cannot be read: .*{cause}"):
        read(tmp_path / "v.zip")


def test_a_window_joins_neighbours_and_a_file_knows_words_that_training_lacked(tmp_path):
    (tmp_path / "v.txt").write_bytes(LINES)
    words = WordEmbedder.create({"source": str(tmp_path / "v.txt"), "window": 3}, Counter(["Rash"]))
    assert embedded(words, "RASH gout")[0].tolist() == [
        [0, 0, *VECTORS["rash"], *VECTORS["gout"]],
        [*VECTORS["rash"], *VECTORS["gout"], 0, 0],
    ]


@pytest.mark.parametrize("frozen", [True, False])
def test_a_byte_level_encoder_joined_to_characters(small_run, sample_notes, tmp_path, frozen):
    pieces = ByteLevelBPETokenizer()
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces.train_from_iterator([sample_notes[0].text], vocab_size=400, special_tokens=specials)
    learnt = json.loads(pieces.to_str())["model"]
    tokenizer = transformers.RobertaTokenizer(learnt["vocab"], [*map(tuple, learnt["merges"])])
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.RobertaConfig(
        vocab_size=400, intermediate_size=16, max_position_embeddings=514, **sizes
    )
    encoder = transformers.RobertaModel(config).half().float()
    for part in (tokenizer, encoder):
        part.save_pretrained(tmp_path / "encoder")
    changes = {"embedders.characters": True, "embedders.transformer.frozen": frozen}
    run = small_run("bundled", {"transformer": str(tmp_path / "encoder")}, **changes)
    assert train(run, tmp_path / "model").has_graph
    before, after = (
        each.encoder.layer[0].output.dense.weight
        for each in (encoder, load_network(tmp_path / "model").embedders[0].encoder)
    )
    assert torch.equal(before, after) == frozen
    long_text = "😀 hypercholesterolaemia " * 300
    assert len(list(Tagger.load(tmp_path / "model").tag([long_text, ""]))) == 2
