"""The corpora that `corpus.name` stands for."""

from typing import Literal

KnownCorpus = Literal["massive", "flores", "ntrex"]

KNOWN_CORPORA: dict[str, dict[str, str]] = {
    "massive": {
        "format": "table",
        "source": "https://amazon-massive-nlu-dataset.s3.amazonaws.com/amazon-massive-dataset-1.0.tar.gz",
        "credit": "MASSIVE (FitzGerald et al., 2022), made from SLURP (Bastianelli et al., 2020); CC BY 4.0.",
    },
    "flores": {
        "format": "lines",
        "source": "https://dl.fbaipublicfiles.com/nllb/flores200_dataset.tar.gz",
        "credit": "FLORES-200 (NLLB Team et al., 2022); CC BY-SA 4.0.",
    },
    "ntrex": {
        "format": "lines",
        "source": "https://github.com/MicrosoftTranslator/NTREX/archive/"
        "8561f6a622db9edad1217683e5c83daefd8bb2bf.tar.gz",
        "credit": "NTREX-128 (Federmann, Kocmi and Xin, 2022); CC BY-SA 4.0.",
    },
}
