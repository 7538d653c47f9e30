import shutil
import tomllib
from dataclasses import replace

import msgspec
import pytest
from msgspec.structs import replace as changed

from cner_model import Document, Entity, Tagger
from cner_model.annotations.schemes import Label, Scheme
from cner_model.description import Calibration, Description, read_description
from cner_model.errors import SettingsError, TrainingError
from cner_model.network.storage import load_network
from cner_model.runtime.eager import EagerEngine
from cner_model.runtime.predictor import Predictor
from cner_model.runtime.voting import vote
from cner_model.settings import (
    NetworkSettings,
    Recipe,
    TrainingSettings,
    as_toml,
    flattened,
    overridden,
)
from cner_model.text.tag_encoding import IMPOSSIBLE
from cner_model.training import run as running
from cner_model.training.adapting.start import starting_point
from cner_model.training.ensembles import train_model
from cner_model.training.events import EpochEnd, Stage
from cner_model.training.loop import Trainer
from cner_model.training.presets import PRESETS, preset
from cner_model.training.run import train
from cner_model.training.search import RANGES, search


class StoppedError(Exception):
    pass


def weights(folder):
    return (folder / "weights-1.safetensors").read_bytes()


def stop_at(kind, **fields):
    def listen(event):
        if isinstance(event, kind) and all(getattr(event, k) == v for k, v in fields.items()):
            raise StoppedError

    return listen


@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_trains_saves_loads_and_tags(name, small_run, toy_elmo, tiny_model, tmp_path):
    sources = {"elmo": toy_elmo, "transformer": tiny_model.parent / "encoder", "words": ""}
    (embedder,) = preset(name).network.embedders
    notes = [
        Document(
            "n",
            "Has a rash today.\n" * 40,
            (*(Entity(18 * n + 4, 18 * n + 10, "x") for n in range(40)),),
        )
    ]
    rate = 0.5 if name == "chalapathy2016" else 0.05
    run = small_run(
        name, {embedder: str(sources[embedder])}, notes, epochs=6, batch_size=2, learning_rate=rate
    )
    train(run, tmp_path / "model")
    note = Tagger.load(tmp_path / "model")("Has a rash today.")
    assert [span[:3] for span in note.entities] == [(4, 10, "x")]


def test_the_same_seed_gives_the_same_weights_even_after_a_stop(small_run, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_WORTH_SAVING_SECONDS", 0)
    run, heard = small_run(epochs=3, optimiser="adam"), []
    train(run, tmp_path / "whole")
    with pytest.raises(StoppedError):
        train(run, tmp_path / "resumed", stop_at(EpochEnd, epoch=2))
    assert not (tmp_path / "resumed").exists()
    train(run, tmp_path / "resumed", heard.append)
    train(small_run(epochs=3, optimiser="adam", seed=1), tmp_path / "other")
    assert Stage("Going on from epoch 2") in heard
    assert (
        weights(tmp_path / "whole") == weights(tmp_path / "resumed") != weights(tmp_path / "other")
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other", "resumed", "whole"]


def test_early_stopping_keeps_the_best_epoch(small_run, tmp_path):
    heard, fast = [], {"optimiser": "adam", "learning_rate": 0.05}
    record = train(
        small_run(epochs=50, patience=2, **fast), tmp_path / "stopped", heard.append
    ).training
    scores = [event.f1 for event in heard if isinstance(event, EpochEnd)][1:]
    assert (len(scores), record["validation_f1"]) == (record["best_epoch"] + 2, max(scores))
    train(small_run(epochs=record["best_epoch"], **fast), tmp_path / "short")
    assert weights(tmp_path / "stopped") == weights(tmp_path / "short")


def test_discovery_first_leaves_the_tag_head_until_later(small_run):
    run = small_run(epochs=2, discovery_epochs=1)
    network = starting_point(run, "x").network
    trainer, moved = Trainer(network, run.settings, run.corpus.documents), []
    for _ in range(2):
        before = [head.weight.clone() for head in (network.tag_head, network.discovery_head)]
        list(trainer.epoch())
        moved.append(
            [
                not before[0].equal(network.tag_head.weight),
                not before[1].equal(network.discovery_head.weight),
            ]
        )
    assert moved == [[False, True], [True, False]]


@pytest.mark.parametrize("dropout", [True, False])
def test_an_encoder_learns_with_or_without_its_dropout(dropout, tiny_model, sample_notes):
    network, repeats = load_network(tiny_model), []
    (encoder,) = network.embedders
    encoder.register_forward_hook(
        lambda _, inputs, vectors: repeats.append(vectors.equal(encoder.forward(*inputs)))
    )
    before = encoder.shapes.weight.clone()
    next(Trainer(network, TrainingSettings(embedder_dropout=dropout), sample_notes).epoch())
    assert repeats == [not dropout]
    assert not before.equal(encoder.shapes.weight)


def calibrated(model, folder, **numbers):
    shutil.copytree(model, folder)
    changed(read_description(folder), calibration=Calibration(**numbers)).write(folder)
    return folder


def test_fine_tuning_starts_from_the_probabilities_that_the_parent_shows(
    small_run, tiny_model, tmp_path
):
    parent = calibrated(tiny_model, tmp_path / "parent", temperature=2)
    run = replace(small_run(), start=parent)
    network, description, *_ = starting_point(run, "x")
    text = run.corpus.documents[0].text
    ((before, _),) = Predictor(read_description(parent), EagerEngine(load_network(parent)))([text])
    ((after, _),) = Predictor(
        changed(description, calibration=Calibration()), EagerEngine(network)
    )([text])
    assert [span.key for span in after] == [span.key for span in before] != []
    assert [span.score for span in after] == pytest.approx([s.score for s in before], abs=1e-3)
    assert network.crf.transitions.min() == IMPOSSIBLE


def voted(*ballots):
    description = Description(
        name="", scheme=Scheme((Label("a"), Label("b"))), network=NetworkSettings()
    )
    spans = [[Entity(*key, score=0.9) for key in ballot] for ballot in ballots]
    return [(*span[:3], span.score) for span in vote(description, "w x y z", spans)]


def test_the_vote():
    assert voted([(0, 3, "a")], [(0, 3, "b")], [(0, 3, "b")]) == [(0, 3, "b", 0.6)]
    assert voted([(0, 3, "b")], [(0, 3, "a")]) == [(0, 3, "b", 0.45)]
    assert voted([], [(0, 3, "a")]) == []
    # Token by token, the votes give B-a and then O, which no span can be made of.
    assert voted([(0, 3, "a")], [(0, 5, "a")], [(0, 7, "a")], [], []) == [(0, 3, "a", 0.18)]
    outer, inner = (0, 5, "a"), (2, 3, "b")
    assert voted([outer, inner], [inner], [outer]) == [(*outer, 0.6), (*inner, 0.6)]


def test_an_ensemble_resumes_tags_and_is_fine_tuned_like_any_model(small_run, tmp_path):
    run, heard = small_run(optimiser="adam", learning_rate=0.05, epochs=4), []
    with pytest.raises(StoppedError):
        train_model(
            run, tmp_path / "e", stop_at(Stage, message="Member 2 of 2: Training"), seeds=[1, 2]
        )
    parent = train_model(run, tmp_path / "e", heard.append, seeds=[1, 2])
    assert heard[0].message.startswith("Member 2")
    text = run.corpus.documents[0].text
    both, first = (Tagger.load(tmp_path / each)(text).entities for each in ("e", "e/member-1"))
    assert [span.key for span in both] == [span.key for span in first] != []
    child = train_model(replace(run, start=tmp_path / "e"), tmp_path / "tuned")
    assert (child.members, child.parent) == (2, parent.id)


def test_a_search_resumes_and_keeps_the_best(small_run, tmp_path):
    run, seen = small_run(), {"whole": [], "parts": []}
    recipe = overridden(preset("chalapathy2016"), {"epochs": 1, "batch_size": 16})
    for name, trials in (("whole", 2), ("parts", 1), ("parts", 2)):
        best = search(
            run.corpus,
            recipe,
            RANGES["chalapathy2016"],
            tmp_path / name,
            trials=trials,
            report=lambda *trial, name=name: seen[name].append(trial),
        )
    assert seen["whole"] == seen["parts"]
    assert seen["whole"][0][2] != seen["whole"][1][2]
    assert read_description(tmp_path / "parts/best-model").training["validation_f1"] == best
    written = dict(flattened(tomllib.loads((tmp_path / "parts/best.toml").read_text())))
    assert (
        overridden(recipe, written).network == load_network(tmp_path / "parts/best-model").settings
    )
    with pytest.raises(TrainingError, match="other notes or settings"):
        search(run.corpus, preset("chalapathy2016"), {}, tmp_path / "parts", trials=3)


@pytest.mark.parametrize("name", PRESETS)
def test_a_presets_toml_is_that_preset(name):
    written = tomllib.loads(as_toml(preset(name)))
    assert msgspec.convert(written, Recipe) == preset(name)
    # As --config takes it, it turns a recipe that has only the defaults into the preset.
    plain = Recipe(network=NetworkSettings(), training=TrainingSettings())
    assert overridden(plain, dict(flattened(written))) == preset(name)


def test_settings_go_by_the_names_that_users_files_have():
    written = {"scheme": "iob", "training.restyled_share": 0.9, "assertion_weight": 0.7}
    recipe = overridden(preset("bundled"), written)
    assert recipe.network.tag_encoding == "iob"
    assert (recipe.training.augmented_share, recipe.training.attribute_weight) == (0.9, 0.7)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"lstm_widht": 3}, "Did you mean lstm_width"),
        ({"training.lstm_width": 3}, "no setting"),
        ({"epochs": "many"}, "training.epochs"),
        ({"lstm_dropout": 2}, "<= 1"),
        ({"embedders.words.windw": 3}, "unknown field `windw`"),
    ],
)
def test_a_mistyped_setting_is_refused(changes, message, small_run, tmp_path):
    with pytest.raises(SettingsError, match=message):
        train(small_run(**changes), tmp_path / "model")
