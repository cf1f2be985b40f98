"""The report's opening answers, as sentences computed from the tables."""

from mtdifficulty.report.findings import difficulty, finetuning, properties, sentences, similarity
from mtdifficulty.report.results import Results


def findings(results: Results) -> dict[str, list[str]]:
    """Each question that the study asks, with its answer."""
    answers = finetuning.findings(results) | properties.findings(results)
    if len(results.study.systems_of("finetuned")) == len(results.study.systems):
        return answers
    return answers | {
        "Do directions differ in difficulty?": difficulty.answer(results),
        "Which measures of similarity go with easier translation?": similarity.answer(results),
        "Are some kinds of sentence harder, and does that depend on the pair?": sentences.answer(results),
    }


def as_text(answers: dict[str, list[str]]) -> str:
    return "\n".join(
        "".join([f"{question}\n", *(f"  {s}\n" for s in said)]) for question, said in answers.items()
    )
