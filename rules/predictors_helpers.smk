from mtdifficulty.predictors import grambank_values
from mtdifficulty.predictors.indicators.taggers import ENGLISH_MODEL, choose_taggers

PREDICTORS = STUDY.predictors
TEXT_MEASURES = PREDICTORS.measures if STUDY.corpus is not None else []
PAIRED_LANGUAGES = sorted({*STUDY.source_languages, *STUDY.target_languages})
# With nothing to train, subword overlap learns its own subwords, as there may be no training text.
LEARNT_SUBWORDS = [] if TRAINED_SYSTEMS else ["--learn", STUDY.subwords.model_dump_json()]
PAIRED_SUBWORDS = [
    subword_model(code) if TRAINED_SYSTEMS else f"{OUT}/corpus/train.{code}" for code in PAIRED_LANGUAGES
]
DIRECTION_OPTIONS = [
    *["--sources", ",".join(STUDY.source_languages)],
    *["--targets", ",".join(STUDY.target_languages)],
]
GRAMBANK_FILES = []
if PREDICTORS.grambank_source:
    GRAMBANK_FILES.append(local_path(str(grambank_values(PREDICTORS.grambank_source))))
OWN_TABLES = [local_path(table) for table in PREDICTORS.tables]

# A pair belongs to the job of its later language, which makes one job a language and not one a pair.
WORD_ORDER_PARTNERS = {}
for earlier, later in sorted({tuple(sorted(direction)) for direction in STUDY.directions}):
    WORD_ORDER_PARTNERS.setdefault(later, []).append(earlier)

SIMILARITY_PARTS = [f"{OUT}/predictors/databases.csv"]
if "subword_overlap" in TEXT_MEASURES:
    SIMILARITY_PARTS.append(f"{OUT}/predictors/subword_overlap.csv")
if "word_order" in TEXT_MEASURES:
    SIMILARITY_PARTS += [f"{OUT}/predictors/word_order/{code}.csv" for code in sorted(WORD_ORDER_PARTNERS)]

TAGGERS = choose_taggers(STUDY)
TRANKIT_SCRIPT = str(WORKFLOW / "envs" / "scripts" / "trankit_tag.py")
SPACY_MODELS, TRANKIT_MODELS, TAGGED = {}, {}, {}
for code, tagger in TAGGERS.items():
    if tagger.kind == "spacy" and tagger.source:
        SPACY_MODELS[code] = local_path(tagger.source)
    elif tagger.kind == "spacy":
        SPACY_MODELS[code] = linked(f"taggers/{ENGLISH_MODEL}")
    elif tagger.kind == "trankit":
        TRANKIT_MODELS[code] = linked(f"taggers/trankit/{tagger.source}.ready")
    if tagger.kind == "conllu":
        TAGGED[code] = local_path(tagger.source)
    elif tagger.kind != "none":
        TAGGED[code] = f"{OUT}/predictors/{tagger.kind}/{code}.conllu"
OWN_TAGS = [local_path(path) for path in STUDY.indicators.conllu.values()]


def with_test_files(option, codes, *columns):
    """Not taken from `input`, which holds all of the checkpoint's outputs until that has run."""
    return repeated(option, codes, *columns, [f"{OUT}/corpus/test.{code}" for code in codes])


def test_files(codes):
    return lambda wildcards: [split_file("test", code)(wildcards) for code in codes]


def paired_subwords(wildcards):
    if TRAINED_SYSTEMS:
        return PAIRED_SUBWORDS
    return [split_file("train", code)(wildcards) for code in PAIRED_LANGUAGES]


def partner_files(wildcards):
    return test_files(WORD_ORDER_PARTNERS[wildcards.language])(wildcards)


def splits_to_learn_from(wildcards):
    codes = [wildcards.language, *WORD_ORDER_PARTNERS[wildcards.language]]
    return [(split, code) for code in codes for split in ("train", "valid")]


def files_to_learn_from(wildcards):
    return [split_file(split, code)(wildcards) for split, code in splits_to_learn_from(wildcards)]


def learn_from_options(wildcards):
    return [
        word
        for split, code in splits_to_learn_from(wildcards)
        for word in ("--learn-from", code, f"{OUT}/corpus/{split}.{code}")
    ]


def word_order_minutes(wildcards, attempt):
    """A sampler takes about 15 seconds for 10,000 long sentences; this allows a minute."""
    settings, partners = PREDICTORS.word_order, WORD_ORDER_PARTNERS[wildcards.language]
    return growing(10 + len(partners) * settings.runs * settings.samplers)(wildcards, attempt)
