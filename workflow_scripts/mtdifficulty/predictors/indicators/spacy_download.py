"""Fetching the default tagger, spaCy's small English model."""

import asyncio
import tempfile
from pathlib import Path

from mtdifficulty import UserError, downloads
from mtdifficulty.predictors.indicators.taggers import ENGLISH_MODEL

_PACKAGE = "spacy-model-en_core_web_sm ==3.8.0 pyhd8ed1ab_0"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def download_english_model(output: Path) -> None:
    """The model's data from conda-forge, which needs no conda. The package's Python code is left out."""
    from rattler import Gateway
    from rattler.package_streaming import extract

    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".partial-") as name:
        folder = Path(name)
        try:
            query = Gateway(folder / "index").query(["conda-forge"], ["noarch"], [_PACKAGE], recursive=False)
            record = asyncio.run(query)[0][0]
        except Exception as error:  # rattler's errors have no common base
            raise UserError(
                f"Cannot find {_PACKAGE} on conda-forge: {error}\nindicators.models takes a local model."
            ) from error
        downloads.download(record.url, _SHA256, folder / record.file_name)
        extract(folder / record.file_name, folder / "package")
        (folder / "package/site-packages/en_core_web_sm" / ENGLISH_MODEL).replace(output)
