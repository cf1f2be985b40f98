"""What corpora and programs put where a sentence, or a part of one, is missing."""

from collections.abc import Sequence

# eBible's mark of a verse whose text stands in the verse above, which is then no single verse either.
RANGE = "<range>"
_WHOLE_SENTENCES = {
    RANGE,
    *["NULL", "\\N", "nan", "NaN", "<NA>"],  # from databases and pandas
    *["#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"],
    *[f"Err:{number}" for number in range(501, 541)],  # from LibreOffice
    # What a spreadsheet makes of a sentence that begins with a dash, in the language of its menus.
    *["#NAME?", "#NAAM?", "#NAMN?", "#NAVN?", "#NAZWA?", "#NIMI?", "#NOM?", "#NOME?", "#¿NOMBRE?", "#ИМЯ?"],
}


def mark_in(sentence: str) -> str | None:
    # The TED talks corpus has __NULL__, or _ _ NULL _ _, also for one caption within a sentence.
    if "NULL" in sentence and "__NULL__" in sentence.replace(" ", ""):
        return "__NULL__"
    return sentence if sentence in _WHOLE_SENTENCES else None


def placeholder_rows(sentences: Sequence[str]) -> list[int]:
    """The positions that hold no whole sentence of their own, though they are not empty."""
    marked = [row for row, mark in enumerate(map(mark_in, sentences)) if mark]
    joined = [row - 1 for row in marked if row and sentences[row] == RANGE and sentences[row - 1]]
    return sorted({*marked, *joined})
