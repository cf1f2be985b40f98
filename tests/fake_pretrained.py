"""A study of the design of Hirak et al., generated with known effects."""

import itertools

import numpy as np
import pandas as pd

from fake_results import RUN, analyse, run_steps, write_stage_files
from mtdifficulty.config import load_study
from mtdifficulty.files import write_json, write_table
from mtdifficulty.predictors.similarity import as_table, with_scaled
from mtdifficulty.predictors.typology import uriel

_CODES = "en de nl it fr ru pl cy el hy hi fa fi hu tr kk eu ka ar ha zh ja ko vi th id ta te sw wo"
LANGUAGES = _CODES.split()
BEAMS = [1, 3, 5, 7]

# What is planted. Slopes are for one unit of a property; MATTR has no effect.
FINALITY_SLOPE = -20
LOG_SIZE_SLOPE = 1.2
COVERED_BONUS = 15
FINALITY_ON_LOG_PROBABILITY_GAIN = 3


def pretrained_study(languages=LANGUAGES, sources=("it", "en", "tr"), part=None, **properties):
    """`wide` has every target, and `narrow` those of `part`, half of which it covers."""
    part = part or languages[:25]
    systems = {
        "wide": {"kind": "hub", "model": "org/wide"},
        "narrow": {"kind": "hub", "model": "org/narrow", "targets": part, "covers": part[::2]},
    }
    return load_study(
        {
            "name": "fake",
            "languages": languages,
            "sources": [code for code in sources if code in languages],
            "corpus": {"format": "lines", "source": "corpus"},
            "systems": systems,
            "decoding": {"beams": BEAMS},
            "scoring": {"metrics": ["chrf++", "bleu", "comet"]},
            "predictors": {"measures": list(uriel.MEASURES)},
            "analysis": {"beam": 5, "permutations": 199},
            "properties": {"source": "properties.csv", "beams": {"narrow": 7}} | properties,
        }
    )


def property_table(languages):
    """In the released table's form. The last language has no head-finality, unless there are few."""
    random, n = np.random.default_rng(2), len(languages)
    table = pd.DataFrame({"lang": languages, "glotcc_size": np.exp(random.normal(20, 3, n)).round()})
    table = table.assign(mattr_flores=random.uniform(0.4, 0.8, n), head_finality=random.uniform(0.1, 0.9, n))
    table.loc[n - 1 : n - 1 if n > 8 else -1, "head_finality"] = np.nan
    return table


def write_pretrained_results(cli, folder, study, table, draws=100):
    """Every table up to the report."""
    write_pretrained_files(folder, study, table, draws)
    analyse(cli, folder, study)
    analyse_properties(cli, folder, study)


def write_pretrained_files(folder, study, table, draws):
    """From the first source into the fourth language, probability falls."""
    random, known = np.random.default_rng(3), table.set_index("lang")
    finality, size = known["head_finality"].fillna(0.5), np.log(known["glotcc_size"].fillna(1e6))
    scores, samples = [], []
    for name, system in study.systems.items():
        own = dict(zip(study.languages, random.normal(0, 2, len(study.languages)), strict=True))
        for source, target in system.directions_in(study):
            level = 22 + own[target] + FINALITY_SLOPE * finality[target] + LOG_SIZE_SLOPE * size[target]
            level += (
                COVERED_BONUS * (target in (system.covers or ())) - 4 * (source != "en") + random.normal()
            )
            gain = 1 + FINALITY_ON_LOG_PROBABILITY_GAIN * finality[target] + random.normal(0, 0.2)
            falls = (source, target) == (study.source_languages[0], study.languages[3 % len(study.languages)])
            for beam, share in zip(BEAMS, (0, 0.7, 0.9, 1), strict=True):
                chrf = level + share + random.normal(0, 0.3)
                values = {"chrf++": chrf, "bleu": chrf / 2, "comet": 0.4 + chrf / 200}
                values |= {"log_probability": -20 + share * gain}
                samples.append((name, None, beam, source, target, *values.values()))
                values |= {"probability": 1e-3 * (1 + share * (-0.1 if falls else gain)), "cut_off_rate": 0}
                scores += [(name, None, beam, source, target, m, v, None, None) for m, v in values.items()]
    measures = (uriel.similarities(study.directions, name, False) for name in study.predictors.measures)
    stage = {
        "tables/scores.csv": scores,
        "tables/similarity.csv": with_scaled(as_table(itertools.chain(*measures))),
        "corpus/summary.csv": [(code, "test", draws, 2000) for code in study.languages],
    }
    write_stage_files(folder, study, stage)
    metrics = ["chrf++", "bleu", "comet", "log_probability"]
    wide = pd.DataFrame(samples, columns=[*RUN, *metrics]).loc[lambda t: t.index.repeat(draws)]
    wide[metrics] = (wide[metrics] * random.normal(1, 0.005, (len(wide), 1))).round(3)
    for name, unit in ("sentences", "row"), ("resamples", "resample"):
        write_table(folder / "scores" / f"{name}.csv.gz", wide.assign(**{unit: np.arange(len(wide)) % draws}))
    write_json(folder / "corpus" / "provenance.json", {"source": "corpus"})
    write_table(folder / "properties.csv", table)


def analyse_properties(cli, folder, study):
    run_steps(cli, property_steps(folder, study))


def property_steps(folder, study):
    """The two steps' arguments as the rules give them, with no text and no treebank."""
    tables, settings = folder / "tables", study.properties
    covers = [(name, ",".join(s.covers)) for name, s in study.systems.items() if getattr(s, "covers", None)]
    steps = {
        "gather-properties": [
            *("--sources", ",".join(study.source_languages), "--targets", ",".join(study.target_languages)),
            *("--settings", settings.model_dump_json()),
            *(["--table", folder / settings.source] if settings.source else []),
            *(word for pair in covers for word in ("--cover", *pair)),
        ],
        "relate-to-properties": [
            *("--scores", tables / "scores.csv", "--primary", tables / "primary.csv"),
            *("--languages", tables / "properties.csv", tables / "genealogy.csv"),
            *("--settings", settings.analysis_json()),
        ],
    }
    return {step: [*arguments, "--tables", tables] for step, arguments in steps.items()}
