import io

import pandas as pd
import pytest


@pytest.fixture(scope="session")
def similarity(cli):
    """The table that `mtdifficulty similarity` prints, indexed by measure, source and target."""

    def run(*arguments):
        result = cli("similarity", *arguments)
        assert result.exit_code == 0, result.stderr
        table = pd.read_csv(io.StringIO(result.stdout), keep_default_na=False, na_values=[""])
        return table.fillna({"note": ""}).set_index(["measure", "source", "target"]).sort_index()

    return run


@pytest.fixture
def conllu():
    """CoNLL-U from sentences of words written as form/UPOS[/features[/relation]]."""

    def word(number, text):
        form, upos, features, relation = [*(parts := text.split("/")), *["_", "obl"][len(parts) - 2 :]]
        return f"{number}\t{form}\t_\t{upos}\t_\t{features}\t0\t{relation}\t_\t_\n"

    return lambda *sentences: "".join(
        "".join(word(*item) for item in enumerate(sentence.split(), 1)) + "\n" for sentence in sentences
    )
