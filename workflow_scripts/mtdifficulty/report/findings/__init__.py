"""The report's opening answers, as sentences computed from the tables, each with what undermines it."""

from dataclasses import dataclass

import pandas as pd

from mtdifficulty.config.finetuning import FinetunedSystem
from mtdifficulty.report.findings import difficulty, finetuning, languages, properties, sentences, similarity
from mtdifficulty.report.results import Results
from mtdifficulty.warnings import Finding

_MOST_OF_A_KIND = 3


@dataclass(frozen=True)
class Answer:
    question: str
    sentences: list[str]
    warnings: list[str]


def findings(results: Results) -> list[Answer]:
    """Each question that the study asks, with its answer."""
    by_finding: dict[Finding, dict[str, list[str]]] = {
        "finetuning": finetuning.findings(results),
        "properties": properties.findings(results),
    }
    if len(results.study.systems_of(FinetunedSystem)) < len(results.study.systems):
        by_finding |= {
            "difficulty": {"Do directions differ in difficulty?": difficulty.answer(results)}
            | languages.findings(results),
            "similarity": {
                "Which measures of similarity go with easier translation?": similarity.answer(results)
            },
            "sentences": {
                "Are some kinds of sentence harder, and does that depend on the pair?": sentences.answer(
                    results
                )
            },
        }
    first_questions = {finding: next(iter(said)) for finding, said in by_finding.items() if said}
    # A warning on a finding that this study does not have goes to its first one.
    warnings = results["warnings"]
    beside = warnings["finding"].map(first_questions).fillna(next(iter(first_questions.values()), ""))
    return [
        Answer(question, said, _shortened(warnings[beside == question]))
        for answers in by_finding.values()
        for question, said in answers.items()
    ]


def _shortened(warnings: pd.DataFrame) -> list[str]:
    shown = []
    for _, rows in warnings.groupby("kind", sort=False):
        messages = list(rows["message"].unique())
        shown += messages[:_MOST_OF_A_KIND]
        if more := len(messages[_MOST_OF_A_KIND:]):
            shown[-1] += f" tables/warnings.csv has {more} more of this kind."
    return shown


def as_text(answers: list[Answer]) -> str:
    def lines(answer: Answer) -> list[str]:
        warnings = [f"  Warning: {message}\n" for message in answer.warnings]
        return [f"{answer.question}\n", *(f"  {sentence}\n" for sentence in answer.sentences), *warnings]

    return "\n".join("".join(lines(answer)) for answer in answers)
