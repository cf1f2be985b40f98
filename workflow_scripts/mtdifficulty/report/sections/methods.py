"""What a reader needs to judge and repeat the study."""

import platform
import re
from importlib import metadata
from typing import assert_never

import yaml

from mtdifficulty.config.finetuning import FinetunedSystem
from mtdifficulty.config.hub import HubSystem
from mtdifficulty.config.properties import RELEASED
from mtdifficulty.config.study import COPY
from mtdifficulty.config.systems import ImportedScores, ImportedTranslations, ScratchSystem
from mtdifficulty.measures import based_on
from mtdifficulty.report.blocks import Block, Folded, Heading, Listing, Section, Table
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import count, language_name, listed, title

_PACKAGES = ["mtdifficulty", "snakemake", "torch", "sentencepiece", "sacrebleu", "bert-score", "transformers"]
_PACKAGES += ["eflomal", "urielplus", "spacy", "numpy", "scipy", "pandas", "statsmodels", "matplotlib"]
_PACKAGES += ["ctranslate2", "icu4py"]
_TRAINING_SETTINGS = {"subwords", "model", "training", "seeds"}


def section(results: Results) -> Section:
    study = results.study
    trains = any(system.is_trained_here for system in study.systems.values())
    unused = {"cache", "report"} | (set() if trains else _TRAINING_SETTINGS)
    settings = yaml.safe_dump(
        study.model_dump(mode="json", exclude=unused),
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
    )
    versions = [
        f"{name} {metadata.version(name)}" for name in _PACKAGES if any(metadata.distributions(name=name))
    ]
    checksums = "".join(f"{digest}  {name}\n" for name, digest in results.checksums.items())
    return Section(
        "Methods",
        [
            _system(results),
            _statistics(results),
            *_signatures(results),
            Heading("Data and credits"),
            *_credits(results),
            Heading("Versions, settings and checksums"),
            f"Installed when this report was made: Python {platform.python_version()}, "
            f"{listed(versions, most=99)}.",
            Folded("All settings", [Listing(_without_passwords(settings))]),
            Folded("SHA-256 checksums", [Listing(checksums)]),
        ],
    )


def _without_passwords(text: str) -> str:
    """The page is made to be shared, and a private corpus's address may hold a login or token."""
    return re.sub(r"(?<=://)(?:[^/\s]*@)?([^?\s]*)(?:\?[^\s,}']*)?", r"\1", text)


def _system(results: Results) -> str:
    name, beam = results.primary.system, results.primary.beam
    match system := results.study.systems[name]:
        case ScratchSystem():
            return _trained_from_scratch(results, system)
        case HubSystem():
            revision = f" at revision {system.revision}" if system.revision else ""
            return (
                f"The primary system, {name}, is the pretrained model {system.model}{revision}, decoded in "
                f"{system.precision} with beam {beam}."
            )
        case FinetunedSystem():
            return (
                f"The primary system, {name}, is {system.pretrained}, fine-tuned for each direction and seed "
                f"and decoded with beam {beam}."
            )
        case ImportedTranslations() | ImportedScores():
            return f"The primary system, {name}, was imported and not trained here."
        case _:
            assert_never(system)


def _trained_from_scratch(results: Results, system: ScratchSystem) -> str:
    study, name = results.study, results.primary.system
    model, training = study.recipe(name).model, study.recipe(name).training
    models, epochs = (results.where(table, system=name) for table in ("training", "epochs"))
    sizes = results["subwords"]["size"]
    vocabulary = (
        " to ".join(f"{size:,}" for size in sorted({sizes.min(), sizes.max()})) if len(sizes) else "its own"
    )
    rates = f"Adam at a learning rate of {training.learning_rate:g}"
    if training.optimizer == "muon":
        rates = f"Muon at {training.muon_rate:g} for the layers' matrices and, for the rest, {rates}"
    if training.embedding_rate:
        rates += f" ({training.embedding_rate:g} for embeddings)"
    said = (
        f"The primary system, {name}, is one Transformer per direction and seed "
        f"({count(len(study.seeds), 'seed')}), trained from scratch by the {system.engine} engine with "
        f"{model.encoder_layers}+{model.decoder_layers} layers of width {model.width} and {vocabulary} "
        f"Unigram subwords per language. Training used {rates}; the schedule “{training.schedule}” with "
        f"{count(training.warmup_updates, 'warm-up update')}; dropout {model.dropout:g}, label smoothing "
        f"{training.label_smoothing:g} and {training.batch_tokens:,} tokens per batch. The checkpoint with "
        f"the best validation cross-entropy was decoded with beam {results.primary.beam}."
    )
    if len(models) and len(epochs):
        spans = "–".join(dict.fromkeys(str(int(n)) for n in (models["epochs"].min(), models["epochs"].max())))
        hardware = listed((epochs["device"] + " in " + epochs["precision"]).dropna().unique())
        said += (
            f" The models have up to {int(models['parameters'].max()):,} parameters, and ran for {spans} "
            f"epochs on {hardware}."
        )
    return said


def _statistics(results: Results) -> str:
    tests = results.of("correlations").dropna(subset="p_adjusted").sort_values("relabellings")
    said = "Scores are averaged over seeds before they are correlated, and measures enter as raw values."
    if len(tests):
        most = tests.iloc[-1]
        which = (
            f"all {most['relabellings']:,.0f}"
            if most["exact"]
            else f"a seeded sample of {most['relabellings'] - 1:,.0f}"
        )
        levels = "are added"
        if most["surface"] == "curve":
            levels = "are combined by a fitted power mean between a floor and a ceiling (a weighted fit)"
        said += (
            f" Each language has a level as source and one as target, which {levels}. What they predict is "
            f"removed from score and measure by least squares. The two-sided p comes from {which} "
            "permutations of the measure's languages (fewer for a measure that lacks some), with the levels "
            "removed again after each. A relation must also hold without outlying pairs, if there "
            "are any. Across families, the slope is tested by a jackknife over language families."
        )
    if results.pivot:
        said += (
            " The score is regressed on each measure across languages. Standard errors come from a jackknife "
            "over genera (CR3), or over families, with Student's t and Satterthwaite's degrees of freedom."
        )
    if results.of("intervals")["sentence_low"].notna().any():
        said += (
            f" Intervals over sentences are percentiles of {results.study.scoring.resamples:,} bootstrap "
            "samples that all directions share. With several seeds they are combined with Student's t over "
            "seeds."
        )
    return said


def _signatures(results: Results) -> list[Block]:
    scores = results["scores"].loc[lambda t: t["system"] != COPY].dropna(subset="signature")
    rows = []
    for (metric, signature), group in scores.groupby(["metric", "signature"], sort=False):
        targets = results.in_order(group["target"])
        rows.append(
            [
                title(str(metric)),
                "all" if targets == results.study.target_languages else ", ".join(targets),
                str(signature),
            ]
        )
    return (
        [Table("signatures", "The metrics' signatures.", ["Metric", "Targets", "Signature"], rows)]
        if rows
        else []
    )


def _credits(results: Results) -> list[Block]:
    credits: list[Block] = [
        "The design follows Ploeger, Bjerva, Tiedemann and Östling (2025), “A Cross-Lingual Perspective on "
        "Neural Machine Translation Difficulty”. Published figures in this report are theirs."
    ]
    if results.study.systems_of(FinetunedSystem):
        credits.append(
            "The comparison of fine-tuning with training from scratch follows Kim and Komachi (2021), “Can "
            "Monolingual Pre-trained Encoder-Decoder Improve NMT for Distant Language Pairs?”"
        )
    if properties := results.study.properties:
        table = "their released table (CC BY 4.0)" if properties.source == RELEASED else properties.source
        credits.append(
            "The analysis of properties and beam size follows Hirak, Jumelet and Bisazza (2026), "
            "“Assessing the Impact of Typological Features on Multilingual Machine Translation in the Age "
            "of Large Language Models”, with measures by Çöltekin and Rama (2023), Levshina (2019) and "
            "Levshina et al. (2023)."
            + (f" Properties were read from {_without_passwords(table)}." if table else "")
        )
    if source := results.provenance:
        parts = [source.get("credit"), f"Source: {_without_passwords(str(source['source']))}"]
        parts.append(source.get("sha256") and f"SHA-256: {source['sha256']}")
        credits.append("Corpus. " + " ".join(f"{part.rstrip('.')}." for part in parts if part))
    if properties or set(based_on("uriel")) & set(results.measures):
        credit = "URIEL and lang2vec: Littell et al. (2017), CC BY-SA 4.0."
        if results.study.predictors.uriel_fill:
            credit += " Languages with no data get lang2vec's all-ones vector."
        credits.append(credit)
    if "grambank" in results.measures:
        credits.append("Grambank: Skirgård et al. (2023), CC BY 4.0.")
    for tagger, rows in results["taggers"].groupby("tagger"):
        credits.append(
            f"Indicators: Underwood and Jongejan (2001), for {listed(map(language_name, rows['language']))} "
            f"from tags by {tagger}."
        )
    return credits
