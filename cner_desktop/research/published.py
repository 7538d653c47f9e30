"""The papers' figures, and the experiment that stands for each row."""

from typing import NamedTuple


class Experiment(NamedTuple):
    preset: str
    embedder: str = ""
    # The flag that names its embedding file.
    needs: str = ""


class Row(NamedTuple):
    title: str
    # F1, precision and recall.
    published: tuple[str, str, str]
    # None for another group's system.
    experiment: str | None = None
    is_ensemble: bool = False


EXPERIMENTS = {
    "chalapathy-random": Experiment("chalapathy2016"),
    "chalapathy-word2vec": Experiment("chalapathy2016", "words", "--word2vec"),
    "chalapathy-glove": Experiment("chalapathy2016", "words", "--glove"),
    "yang-word2vec": Experiment("yang2019", "words", "--word2vec"),
    "zhu-general": Experiment("zhu2018", "elmo", "--general-elmo"),
    "yang-general": Experiment("yang2019", "elmo", "--general-elmo"),
    "zhu-clinical": Experiment("zhu2018", "elmo", "--clinical-elmo"),
    "yang-clinical": Experiment("yang2019", "elmo", "--clinical-elmo"),
}
YANGS_SEEDS = (35899, 54377, 66449, 77417, 29, 229, 1229, 88003, 99901, 11003)
# Records, sentences, tokens, and tokens a sentence.
YANG_1 = {
    "Training set": ("170", "16,315", "149,666", "9.17"),
    "Testing set": ("256", "27,626", "267,758", "9.69"),
}
YANG_3 = (
    Row("GloVe-biLSTM-CRF", ("83.88", "84.36", "83.41"), "chalapathy-glove"),
    Row("CliNER 2.0", ("83.8", "84.0", "83.6")),
    Row("Att-biLSTM-CRF + transfer", ("85.71", "86.27", "85.15")),
    Row(
        "General ELMo + biLSTM-CRF", ("82.54 ± 0.14", "83.26 ± 0.25", "81.84 ± 0.22"), "zhu-general"
    ),
    Row("Word2vec + multitask", ("78.70", "79.98", "77.47"), "yang-word2vec"),
    Row("General ELMo + multitask", ("83.00", "82.91", "83.09"), "yang-general"),
    Row(
        "Clinical ELMo + biLSTM-CRF",
        ("86.84 ± 0.16", "87.44 ± 0.27", "86.25 ± 0.26"),
        "zhu-clinical",
    ),
    Row(
        "Clinical ELMo + multitask",
        ("87.53 ± 0.11", "87.75 ± 0.18", "87.32 ± 0.26"),
        "yang-clinical",
    ),
    Row("Clinical ELMo + biLSTM-CRF, ensemble", ("88.60", "89.34", "87.87"), "zhu-clinical", True),
    Row("Clinical ELMo + multitask, ensemble", ("88.78", "89.11", "88.46"), "yang-clinical", True),
)
YANG_4 = {
    "test": ("88.37", "88.61", "88.13"),
    "problem": ("89.03", "89.40", "88.66"),
    "treatment": ("88.96", "89.34", "88.58"),
    "SD": ("0.21", "0.25", "0.16"),
}
CHALAPATHY_3 = (
    Row("Semi-supervised Markov HMM", ("85.23", "86.88", "83.64")),
    Row("Distributional semantics CRF", ("83.70", "85.60", "82.00")),
    Row("Binarized neural embedding CRF", ("82.80", "85.10", "80.60")),
    Row("CliNER", ("80.00", "79.50", "81.20")),
    Row("Truecasing CRFSuite", ("75.86", "80.83", "71.47")),
    Row("Random vectors", ("78.13", "–", "–"), "chalapathy-random"),
    Row("Word2vec", ("81.30", "–", "–"), "chalapathy-word2vec"),
    Row("GloVe", ("83.81", "–", "–"), "chalapathy-glove"),
)
