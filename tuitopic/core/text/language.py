"""Tells which language a corpus is plainly in."""

from collections import Counter
from collections.abc import Sequence

_SAMPLE, _CHARACTERS, _GROUP_CHARACTERS, _PLAINLY = 300, 400, 150, 0.8


def plain_language(texts: Sequence[str]) -> str | None:
    """The ISO 639-1 code of the language of nearly all texts, or None."""
    import py3langid

    # Short texts are judged several at a time, since a few words can pass for any language.
    groups = [""]
    for text in texts[:: max(1, len(texts) // _SAMPLE)]:
        if len(groups[-1].encode()) >= _GROUP_CHARACTERS:
            groups.append("")
        groups[-1] += f" {text[:_CHARACTERS].lower()}"
    if len(groups) < 3:
        return None
    ((code, count),) = Counter(py3langid.classify(group)[0] for group in groups).most_common(1)
    code = {"nb": "no", "nn": "no"}.get(code, code)
    return code if count >= _PLAINLY * len(groups) and len(code) == 2 else None
