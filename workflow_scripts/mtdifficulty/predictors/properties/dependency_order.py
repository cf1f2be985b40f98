"""Gradient word order in a UD treebank, after Levshina (2019) and Levshina et al. (2023)."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from mtdifficulty.predictors.properties.measured import Measured, entropy
from mtdifficulty.predictors.treebank import Token

LEAST_CASES = 20
Trees = Sequence[Sequence[Token]]

_NOMINAL = ("nsubj", "obj", "obl", "nmod")
_OTHERS = ("nummod", "amod", "det", "case", "aux", "cop", "csubj", "ccomp", "acl", "advcl")
_FUNCTION_WORDS = ("case", "mark", "aux", "cop")
_NO_HEAD_ORDER = ("punct", "dep", "reparandum", "_")


def head_finality(trees: Trees) -> Measured:
    """The share of dependencies whose head comes last.

    The published values are from Surface-Syntactic UD, so adpositions, subordinators, auxiliaries and copulas
    count as the heads of the words that UD attaches them to.
    """
    finals = [
        before != (word.universal_relation in _FUNCTION_WORDS)
        for word, _, before in _dependencies(trees)
        if word.universal_relation not in _NO_HEAD_ORDER
    ]
    return _share(finals, "dependencies")


def dependent_entropy(trees: Trees) -> Measured:
    """h_dep: the entropy of dependent-head order, averaged over the kinds of dependency."""
    orders = defaultdict(list)
    for word, head, before in _dependencies(trees):
        if kind := _kind(word, head):
            orders[kind].append(before)
    return _mean_entropy(orders.values(), "kind of dependency")


def codependent_entropy(trees: Trees) -> Measured:
    """h_codep: the mean entropy of the order of subject and object, and of object and oblique."""
    orders = [_orders(trees, *pair) for pair in (("nsubj", "obj"), ("obj", "obl"))]
    if min(map(len, orders)) < LEAST_CASES:
        return Measured(note=f"the treebank has under {LEAST_CASES} verbs with both of a pair of dependents")
    return Measured(fmean(map(entropy, orders)))


def negative_subject_object(trees: Trees) -> Measured:
    """Minus the share of clauses with the subject before the object, so that higher is freer."""
    share = _share(_orders(trees, "nsubj", "obj"), "clauses with a noun as subject and as object")
    return share._replace(value=-share.value)


def word_order(trees: Trees) -> dict[str, Measured]:
    return {
        "h_dep": dependent_entropy(trees),
        "h_codep": codependent_entropy(trees),
        "negative_so": negative_subject_object(trees),
        "head_finality": head_finality(trees),
    }


def _dependencies(trees: Trees) -> Iterator[tuple[Token, Token, bool]]:
    """A word, its head, and whether the word comes first."""
    for tree in trees:
        for position, word in enumerate(tree):
            if word.head is not None:
                yield word, tree[word.head], position < word.head


def _kind(word: Token, head: Token) -> tuple[str, ...] | None:
    relation = word.universal_relation
    if relation in _NOMINAL and word.upos in ("NOUN", "PRON"):
        return relation, word.upos
    if relation == "advmod" and word.upos == "ADV" and head.upos in ("VERB", "ADJ"):
        return relation, head.upos
    if relation == "mark" and head.universal_relation in ("ccomp", "advcl"):
        return relation, head.universal_relation
    return (relation,) if relation in _OTHERS else None


def _orders(trees: Trees, first: str, second: str) -> list[bool]:
    """For two nouns under one verb in these relations, whether they stand in this order."""
    orders = []
    for tree in trees:
        nouns = [w for w in tree if w.upos == "NOUN" and w.head is not None and tree[w.head].upos == "VERB"]
        for one, other in itertools.combinations(nouns, 2):
            if one.head == other.head and {one.universal_relation, other.universal_relation} == {
                first,
                second,
            }:
                orders.append(one.universal_relation == first)
    return orders


def _share(cases: Sequence[bool], what: str) -> Measured:
    if len(cases) < LEAST_CASES:
        return Measured(note=f"the treebank has under {LEAST_CASES} {what}")
    return Measured(fmean(cases))


def _mean_entropy(orders: Iterable[Sequence[bool]], what: str) -> Measured:
    entropies = [entropy(cases) for cases in orders if len(cases) >= LEAST_CASES]
    if not entropies:
        return Measured(note=f"no {what} occurs {LEAST_CASES} times in the treebank")
    return Measured(fmean(entropies))
