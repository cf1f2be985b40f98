"""A study's languages, directions and corpus: what its systems' settings are checked against."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Self

from pydantic import Discriminator, Field, Tag, model_validator

from mtdifficulty.config.corpus import Corpus
from mtdifficulty.config.section import Count, LanguageCode, Name, Natural, Section, require_among
from mtdifficulty.languages import Direction, directions_between


class Partners(Section):
    """Each language is the source of so many directions, and the target of as many."""

    # With one, source and target effects would fit every score exactly.
    partners: Annotated[Count, Field(ge=2)]
    seed: Natural = 1

    def directions(self, languages: Iterable[str], added: Collection[str] = ()) -> set[Direction]:
        """The languages stand in a circle in random order, and each is paired with those so many steps on.

        Steps of 1 and 2 come first, which connects all sources and targets. A direction's reverse comes as
        late as possible, since it tells less than a new pair does. More partners only add steps.
        An `added` language stays outside the circle, so that it changes no other direction.
        """
        circle = self._shuffled(code for code in languages if code not in added)
        size = len(circle)
        forward = [1, 2, *map(int, self._shuffled(map(str, range(3, (size + 1) // 2))))]
        steps = list(dict.fromkeys([*forward, size // 2, *(size - step for step in forward)]))[
            : self.partners
        ]
        found = {(code, circle[(index + step) % size]) for index, code in enumerate(circle) for step in steps}
        for code in added:
            others = self._shuffled(circle, code)
            found |= {(code, other) for other in others[: self.partners]}
            found |= {(other, code) for other in others[-self.partners :]}
        return found

    def _shuffled(self, names: Iterable[str], salt: str = "") -> list[str]:
        """The same with any library version, and whatever the order given."""
        return sorted(names, key=lambda name: hashlib.sha256(f"{self.seed}{salt} {name}".encode()).digest())


_Chosen = Annotated[
    Annotated[Partners, Tag("[partners]")]
    | Annotated[list[tuple[LanguageCode, LanguageCode]], Tag("[list]")],
    Discriminator(lambda given: "[partners]" if isinstance(given, Mapping | Partners) else "[list]"),
]


class Design(Section):
    name: Name
    languages: Annotated[list[LanguageCode], Field(min_length=2)]
    sources: list[LanguageCode] | None
    targets: list[LanguageCode] | None
    chosen: _Chosen | None = Field(alias="directions")
    corpus: Corpus | None

    @property
    def added(self) -> list[str]:
        return self.corpus.added if self.corpus else []

    @cached_property
    def directions(self) -> Sequence[Direction]:
        sources, targets = (self.languages if side is None else side for side in (self.sources, self.targets))
        possible = directions_between(sources, targets)
        if self.chosen is None:
            return tuple(possible)
        chosen = (
            self.chosen.directions(self.languages, self.added)
            if isinstance(self.chosen, Partners)
            else {*self.chosen}
        )
        return tuple(direction for direction in possible if direction in chosen)

    @cached_property
    def _sources_by_target(self) -> Mapping[str, Sequence[str]]:
        sources: dict[str, list[str]] = {}
        for source, target in sorted(self.directions):
            sources.setdefault(target, []).append(source)
        return sources

    @property
    def source_languages(self) -> list[str]:
        sources = {source for source, _ in self.directions}
        return [code for code in self.languages if code in sources]

    @property
    def target_languages(self) -> list[str]:
        return [code for code in self.languages if code in self._sources_by_target]

    def sources_into(self, target: str) -> list[str]:
        """Sorted, so that the order of `languages` reruns nothing."""
        return list(self._sources_by_target.get(target, ()))

    @model_validator(mode="after")
    def _directions_fit_the_languages(self) -> Self:
        require_among("corpus.added", self.added, "languages", self.languages)
        if (size := len({*self.languages} - {*self.added})) < 2 and self.added:
            raise ValueError("corpus.added: at least two other languages must choose the rows")
        if isinstance(self.chosen, Partners):
            if self.chosen.partners >= size:
                raise ValueError(f"directions.partners: each of {size} languages has only {size - 1} others")
            return self
        seen = set()
        for direction in self.chosen or ():
            require_among("directions", direction, "languages", self.languages)
            if direction[0] == direction[1] or direction in seen:
                fault = "is given twice" if direction in seen else "has one language on both sides"
                raise ValueError(f"directions: [{', '.join(direction)}] {fault}")
            seen.add(direction)
        return self
