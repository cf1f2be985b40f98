"""The parts of a report, without its files."""

import lxml.html

from mtdifficulty.report.blocks import Plot, unfolded
from mtdifficulty.report.findings import as_text, findings
from mtdifficulty.report.page import build_sections, page_html


def blocks(results, kind):
    found = [
        b for section in build_sections(results) for b in unfolded(section.blocks) if isinstance(b, kind)
    ]
    named = {block.name: block for block in found}
    assert len(named) == len(found), "two blocks would share a file"
    return named


def page(results):
    return lxml.html.fromstring(
        page_html(results, build_sections(results), dict.fromkeys(blocks(results, Plot), b""))
    )


def said(results):
    return as_text(findings(results))
