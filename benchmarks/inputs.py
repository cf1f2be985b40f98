"""Real text and models for the benchmarks, from the download cache that studies share."""

from pathlib import Path

from mtdifficulty import WORKFLOW, downloads
from mtdifficulty.config import load_study, read_config
from mtdifficulty.corpus.homeassistant import read_homeassistant

_DEMO = load_study(read_config(WORKFLOW / "configs" / "demo.yaml"))
_CACHE = downloads.cache_folder(_DEMO.cache)


def demo_text(languages: list[str]) -> dict[str, list[str]]:
    """The strings of the demo's corpus that all these languages have, in parallel."""
    source, sha256 = _DEMO.corpus.source, _DEMO.corpus.sha256
    if not (wheel := _CACHE / "files" / downloads.cache_name(source, sha256)).exists():
        downloads.download(source, sha256, wheel)
    text = read_homeassistant(wheel, languages)
    return {language: list(text.sentences(language)) for language in languages}


def cached_model(name: str) -> Path:
    if not (folder := _CACHE / "models" / name.replace("/", "--")).exists():
        downloads.download_model(name, folder)
    return folder
