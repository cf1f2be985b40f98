import pytest
import yaml

from mtdifficulty import UserError
from mtdifficulty.config import load_study, read_config


def study(text):
    return load_study({"name": "mine"} | yaml.safe_load(text))


def test_the_default_is_the_papers_study():
    paper = load_study()
    recipe = paper.recipe("transformer")
    assert len(paper.directions) == 56 and (paper.corpus.valid, paper.corpus.test) == (800, 1600)
    assert (recipe.model.encoder_layers, recipe.model.decoder_layers, recipe.model.dropout) == (6, 6, 0.2)
    training = recipe.training
    assert (training.learning_rate, training.label_smoothing, training.batch_tokens, training.patience) == (
        1e-4,
        0.2,
        4000,
        5,
    )


def test_corpus_and_systems_are_replaced_whole_and_the_rest_merges():
    mine = study("""
        name: mine
        corpus: {format: lines, source: text, valid: 1, test: 2}
        training: {learning_rate: 3e-4}
        systems: {small: {model: {width: 64}}}
    """)
    assert list(mine.systems) == ["small"] and mine.corpus.source == "text"
    recipe = mine.recipe("small")
    assert (recipe.model.width, recipe.model.heads, recipe.training.learning_rate) == (64, 8, 3e-4)


def test_a_study_of_scores_alone_has_no_corpus():
    assert study("{languages: [da, sv], systems: {theirs: {kind: scores, source: s.csv}}}").corpus is None


@pytest.fixture
def score_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = {
        "all": ["a,kor,jpn", "a,jpn,kor", "b,deu,ces"],
        "out": ["a,eng,tur", "a,eng,ko", "a,deu,tur"],
    }
    for name, rows in tables.items():
        lines = ["system,source,target,metric,value", *(f"{row},chrf,40" for row in rows)]
        (tmp_path / f"{name}.csv").write_text("\n".join(lines))


@pytest.mark.usefixtures("score_tables")
@pytest.mark.parametrize(
    ("tables", "more", "languages", "sources", "targets"),
    [
        (["all"], {}, "kor jpn", "", ""),
        (["out"], {}, "eng deu tur ko", "eng deu", "tur ko"),
        (["all", "out"], {}, "kor jpn eng deu tur", "kor jpn eng deu", "jpn kor tur"),
        (["out"], {"sources": ["de"]}, "de tur", "de", "tur"),
        (["out"], {"languages": ["en", "tr", "fi"]}, "en tr fi", "", ""),
    ],
)
def test_imported_scores_bring_their_languages(tables, more, languages, sources, targets):
    systems = {"ab"[n]: {"kind": "scores", "source": f"{table}.csv"} for n, table in enumerate(tables)}
    mine = load_study({"name": "mine", "systems": systems} | more)
    assert mine.languages == languages.split()
    assert (mine.sources or [], mine.targets or []) == (sources.split(), targets.split())


@pytest.mark.usefixtures("score_tables")
def test_scores_beside_a_trained_system_change_no_language():
    mine = study("systems: {ours: {kind: scratch}, a: {kind: scores, source: all.csv}}")
    assert mine.languages == load_study().languages


@pytest.mark.parametrize(
    "text", ["corpus: {format: lines, source: x}", "systems: {a: {kind: scores, source: x}}"]
)
def test_a_study_with_no_name_does_not_overwrite_the_papers(text):
    with pytest.raises(UserError, match="no name, so it would overwrite results/ploeger"):
        load_study(yaml.safe_load(text))


def test_a_key_given_twice_is_refused(tmp_path):
    (tmp_path / "a.yaml").write_text("a: &a {x: 1}\nb: {<<: *a, x: 2}\n")
    assert read_config(tmp_path / "a.yaml")["b"] == {"x": 2}
    (tmp_path / "a.yaml").write_text("training: {patience: 1}\nname: a\ntraining: {max_epochs: 9}\n")
    with pytest.raises(UserError, match="line 3: 'training' is given twice"):
        read_config(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: a\nmodel:\n\twidth: 8\n", "Line 3 has a tab or a special space"),
        ("name:\u00a0a # pasted\nseeds: [1]\n", "Line 1 has a tab or a special space"),
        ("report: {note: 2024-13-01}", "not valid YAML: month"),
        ("name: a\nseeds: [1\n", "in line 2"),
    ],
)
def test_broken_yaml_is_explained(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=message):
        read_config(tmp_path / "study.yaml")


def test_norwegian_is_not_false_and_sources_narrow_the_directions():
    assert study("{languages: [da, no, sv], sources: [no]}").directions == (("no", "da"), ("no", "sv"))


def test_a_pooled_language_counts_once_however_it_is_spelled():
    corpus = study("{name: a, corpus: {format: lines, source: x, pool: [dan_Latn, pt-BR]}}").corpus
    assert corpus.row_languages(["pt", "da"]) == ["da", "pt", "pt-BR"]


def test_training_reaches_the_late_epoch_and_an_earlier_one_changes_no_recipe():
    assert study("scoring: {late_epoch: 30}").recipe("transformer").training.min_epochs == 30
    assert study("scoring: {late_epoch: 20}").recipe("transformer") == load_study().recipe("transformer")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trainig: {}", "trainig: unknown key. The nearest is 'training'"),
        ("training: {learning_rat: 1}", "training.learning_rat: unknown key. The nearest is 'learning_rate'"),
        ("systems: {a: {model: {widht: 8}}}", "systems.a.model.widht: unknown key. The nearest is 'width'"),
        (
            "systems: {a: {kind: score, source: x}}",
            "systems.a: unknown kind 'score'. The nearest is 'scores'",
        ),
        ("scoring: {metrics: [chrF]}", "scoring.metrics: unknown value 'chrF'. The nearest is 'chrf'"),
        ("device: gpu", "device: unknown value 'gpu'"),
        ("languages: [da, dk]", "languages: Unknown language 'dk'. Did you mean 'da'"),
        ("languages: [da, sv, da]", "languages: da is given twice"),
        ("languages: [da]", "languages: List should have at least 2"),
        ("targets: [de]", "targets: 'de' is not among languages"),
        ("model: {dropout: 1.5}", "model.dropout: should be less than 1"),
        ("model: {heads: 7}", "model: width (512) must be a multiple of heads (7)"),
        ("training: {patience: yes}", "training.patience: should be a number"),
        ("training: 3", "training: should hold indented lines of the form 'key: value', not 3"),
        ("training:", "training: is empty"),
        ("seeds: 3", "seeds: should be a list in brackets"),
        ("scoring: {metrics: [BLEU]}", "The nearest is 'bleu'"),
        ("beams: [1]", "'beams' goes on an indented line under decoding or properties."),
        ("decoding.beams: [1]", "'beams' goes on an indented line under decoding."),
        (
            "systems: {a: {width: 8}}",
            "systems.a.width: unknown key. 'width' goes on an indented line under model",
        ),
        (
            "systems: {hub: {kind: scores, source: x, sorce: y}}",
            "The nearest is 'source'; valid are kind, source.",
        ),
        ("systems: {a: {kind: scores, source: gone.csv}}", "systems.a.source: gone.csv does not exist"),
        ("name: 1.10", "name: should be text, but YAML reads it as 1.1. Put it in quotes"),
        ("name: 2024-01-01", "name: should be text"),
        ("systems: {a: {kind: hub, model: m, revision: 0123456}}", "systems.a.revision: should be text"),
        ("name: ../elsewhere", "name: '../elsewhere' should hold only"),
        ("systems: {copy: {}}", "the name 'copy' belongs to the baseline"),
        ("analysis: {regression: [gentic]}", "analysis.regression: 'gentic' is not among"),
        ("{analysis: {metric: delta_loss}, training: {max_epochs: 3}}", "ends before scoring.late_epoch"),
        ("{name: x, corpus: {format: lines}}", "corpus.source: is required"),
        ("analysis: {beam: 4}", "analysis.beam: '4' is not among decoding.beams"),
    ],
)
def test_a_bad_config_names_its_key_once(text, message):
    with pytest.raises(UserError) as error:
        study(text)
    assert message in str(error.value) and str(error.value).count("\n") <= 1
