"""The answers to the questions of Kim and Komachi."""

import pandas as pd

from mtdifficulty.report.comparisons import OTHER_MODELS, at_beam, cka_over_seeds
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import ONE_SEED, count, listed, number


def findings(results: Results) -> dict[str, list[str]]:
    if "finetuning_scores" not in results.tables:
        return {}
    scores = at_beam(results, "finetuning_scores", "bleu")
    said = []
    for split, when in ("test", "On the test set"), ("first_epoch", "After one epoch, on the dev set"):
        rows = scores[scores["split"] == split]
        each = (f"{number(r['gain'], 1, True)} for {r['comparison']}" for r in rows.to_dict("records"))
        worse = (rows["high"] < 0).sum()
        said.append(
            f"{when}, pre-training changes BLEU by {listed(each, most=8)}. It helps beyond the noise of "
            f"{rows['over'].iloc[0]} in {(rows['low'] > 0).sum()} of {count(len(rows), 'comparison')}"
            + (f", and harms in {worse}." if worse else ".")
        )
    if scores["seeds"].max() == 1:
        said.append(ONE_SEED)
    return {
        "Does pre-training help?": said,
        "Does it help syntactically similar pairs more?": [relation_to_similarity(results)],
        "How like the original are the fine-tuned model's representations?": _representations(results),
    }


def relation_to_similarity(results: Results) -> str:
    rows = at_beam(results, "finetuning_similarity", "bleu").set_index("split").to_dict("index")
    test, early = rows["test"], rows["first_epoch"]
    if pd.isna(test["r"]):
        return f"The gain cannot be correlated with similarity: {test['note']}."
    return (
        f"Over {test['comparisons']} comparisons of {test['pairs']} language pairs, the gain in BLEU has "
        f"r = {number(test['r'])} with syntactic similarity on the test set, and r = {number(early['r'])} "
        "after one epoch. That is a description and no test: pairs also differ in script and corpus, and "
        "gains into different targets do not compare."
    )


def _representations(results: Results) -> list[str]:
    rows, said = cka_over_seeds(results).query("layer > 0"), []
    for part in ("encoder", "decoder"):
        means = (
            rows[rows["part"] == part].groupby("comparison", sort=False)[["debiased", *OTHER_MODELS]].mean()
        )
        each = (
            f"{number(r['debiased'])} for {name} (before fine-tuning {number(r['untuned'])}, baseline "
            f"{number(r['baseline'])})"
            for name, r in means.iterrows()
        )
        said.append(f"The {part}'s layers have a mean debiased CKA of {listed(each, most=8)}.")
    return [
        *said,
        "1 is alike and 0 unrelated. The original reads its own language and the other models the real pair, "
        "so even unchanged weights can score far below 1.",
    ]
