"""The report's sections, in order. Each module's `section` takes the results, and may return None."""

from mtdifficulty.report.sections import (
    accuracy,
    beams,
    data,
    effort,
    examples,
    finetuning,
    gaps,
    indicators,
    languages,
    measures,
    methods,
    properties,
    property_coverage,
    published,
    relations,
    robustness,
)

SECTIONS = [
    module.section
    for module in (
        finetuning,
        accuracy,
        languages,
        properties,
        beams,
        effort,
        relations,
        robustness,
        indicators,
        published,
        data,
        measures,
        property_coverage,
        examples,
        gaps,
        methods,
    )
]
