"""`mtdifficulty step NAME` calls a plain function of the package, whose parameters are its options.

| Parameter | On the command line |
|---|---|
| before `/` | an argument |
| a section of the config | JSON |
| a tuple | several words; "-" stands for None |
| a sequence or mapping | an option that is repeated, without the final "s" of its name |
| a dataclass | an option for each field |
| `Annotated[T, parse]` | one word, which `parse` reads |
"""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from pathlib import Path
from pkgutil import resolve_name
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import click

# Named as text, so that a job imports only the libraries that it needs.
STEPS = {
    "cached": "downloads:link_to_cache",
    "download": "downloads:download",
    "download-model": "downloads:download_model",
    "copy-folder": "downloads:copy_folder",
    "align-costep": "corpus.costep.extract:align_costep",
    "split-corpus": "corpus.prepare:split_corpus",
    "check-splits": "corpus.split_warnings:check_splits",
    "subwords": "models.subword_steps:learn_subwords",
    "subword-table": "models.subword_steps:write_subword_table",
    "training-tables": "models.tables:write_training_tables",
    "train": "models.engine.steps:train",
    "translate": "models.engine.steps:translate",
    "xmi": "models.engine.steps:xmi",
    "train-fairseq": "models.fairseq.steps:train",
    "translate-fairseq": "models.fairseq.steps:translate",
    "check-hub-languages": "models.hub.directions:write_directions",
    "convert-hub-model": "models.hub.conversion:convert_folder",
    "translate-hub": "models.hub.steps:translate",
    "lay-out-translations": "models.hub.outputs:lay_out",
    "check-dev-set": "models.bart.dev_set:check_dev_set",
    "prepare-pair": "models.bart.pairs:prepare_pair",
    "finetune": "models.bart.steps:finetune",
    "translate-finetuned": "models.bart.steps:translate",
    "cka": "models.bart.representations:compare_with_pretrained",
    "import-translations": "difficulty.imported:import_translations",
    "import-scores": "difficulty.imported:import_scores",
    "score-surface": "difficulty.surface:score_surface",
    "bertscore": "difficulty.bertscore:score_bert",
    "comet-means": "difficulty.comet:comet_means",
    "score-tables": "difficulty.tables:write_score_tables",
    "typology": "predictors.typology.steps:typology",
    "word-order": "predictors.text.steps:measure_word_order",
    "measure-similarity": "predictors.steps:measure_similarity",
    "gather-similarity": "predictors.steps:gather_similarity",
    "download-tagger": "predictors.indicators.spacy_download:download_english_model",
    "tag": "predictors.indicators.steps:tag",
    "sentence-indicators": "predictors.indicators.steps:gather_indicators",
    "treebank": "predictors.properties.steps:write_treebank_measures",
    "fertility": "predictors.properties.steps:measure_fertility",
    "gather-properties": "predictors.properties.steps:write_properties",
    "relate-to-similarity": "analysis.similarity.steps:relate_to_similarity",
    "relate-to-properties": "analysis.properties.steps:relate_to_properties",
    "describe-languages": "analysis.languages.steps:describe_languages",
    "estimate-intervals": "analysis.steps:estimate_intervals",
    "compare-sentence-groups": "analysis.steps:compare_sentence_groups",
    "compare-with-baseline": "analysis.comparisons.steps:compare_with_baseline",
    "finetuning-tables": "analysis.comparisons.steps:write_finetuning_tables",
    "gather-warnings": "warnings:gather_warnings",
    "write-report": "report.page:write_study_report",
    "measure-costs": "cost.steps:measure_costs",
    "print-costs": "cost.record:print_costs",
}


class Steps(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(STEPS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in STEPS:
            return None
        function = resolve_name(f"mtdifficulty.{STEPS[cmd_name]}")
        return click.Command(
            cmd_name,
            params=list(_options(function)),
            callback=lambda **given: _call(function, given),
            help=inspect.getdoc(function),
        )

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Only the names: their descriptions would import every library."""
        with formatter.section("Steps"):
            formatter.write_text(", ".join(STEPS))


def _parameters(function: Callable[..., Any]) -> Iterator[tuple[inspect.Parameter, Any]]:
    hints = get_type_hints(function, include_extras=True)
    return ((parameter, hints[name]) for name, parameter in inspect.signature(function).parameters.items())


def _without_none(hint: Any) -> Any:
    if get_origin(hint) in (Union, UnionType):
        (hint,) = set(get_args(hint)) - {NoneType}
    return hint


def _fields(hint: Any) -> Sequence[Any]:
    """The types of a tuple's words, and none for any other type."""
    if hasattr(hint, "_fields"):
        return list(get_type_hints(hint, include_extras=True).values())
    return get_args(hint) if get_origin(hint) is tuple else ()


def _options(function: Callable[..., Any]) -> Iterator[click.Parameter]:
    for parameter, hint in _parameters(function):
        name, required = parameter.name, parameter.default is parameter.empty
        repeated = get_origin(hint) in (Sequence, Mapping)
        if isinstance(hint, type) and is_dataclass(hint):
            yield from _options(hint)
        elif parameter.kind is parameter.POSITIONAL_ONLY:
            yield click.Argument([name], nargs=-1 if repeated else 1)
        else:
            flag = (name.removesuffix("s") if repeated else name).replace("_", "-")
            words = len(_fields(_item(hint) if repeated else _without_none(hint))) or 1
            yield click.Option(
                [f"--{flag}", name], nargs=words, multiple=repeated, required=required and not repeated
            )


def _item(hint: Any) -> Any:
    """Of a sequence or a mapping."""
    return get_args(hint)[0] if get_origin(hint) is Sequence else tuple.__class_getitem__(get_args(hint))


def _call(function: Callable[..., Any], given: Mapping[str, Any]) -> Any:
    arguments, options = [], {}
    for parameter, hint in _parameters(function):
        name = parameter.name
        if isinstance(hint, type) and is_dataclass(hint):
            options[name] = _call(hint, given)
        elif given[name] is not None:
            try:
                value = _convert(given[name], hint)
            except ValueError as error:
                raise click.BadParameter(str(error), param_hint=name) from error
            if parameter.kind is parameter.POSITIONAL_ONLY:
                arguments.append(value)
            else:
                options[name] = value
    return function(*arguments, **options)


def _convert(text: Any, hint: Any) -> Any:
    if text == "-" and NoneType in get_args(hint):
        return None
    hint = _without_none(hint)
    if (origin := get_origin(hint)) in (Sequence, Mapping):
        items = [_convert(item, _item(hint)) for item in text]
        return items if origin is Sequence else dict(items)
    if fields := _fields(hint):
        values = list(map(_convert, text, fields))
        return tuple(values) if origin is tuple else hint(*values)
    if origin is Annotated:
        return get_args(hint)[1](text)
    if origin is Literal:
        return click.Choice(get_args(hint))(text)
    if hasattr(hint, "model_validate_json"):
        return hint.model_validate_json(text)
    return Path(text) if hint is Path else click.types.convert_type(hint)(text)
