"""Tells which languages a corpus is in."""

from collections import Counter
from collections.abc import Mapping, Sequence

_SAMPLE, _CHARACTERS, _GROUP_CHARACTERS, _PLAINLY = 300, 400, 150, 0.8
_FEWEST_TEXTS, _LEAST_SHARE, _CLEAR_LEAD = 4, 0.05, 12  # the last is in log likelihood
_SAME_WRITING = {"nb": "no", "nn": "no"}


def language_shares(texts: Sequence[str]) -> dict[str, float]:
    """By ISO 639-1 code, the largest first. Empty if the texts do not tell."""
    import py3langid

    sample = [text[:_CHARACTERS].lower() for text in texts[:: max(1, len(texts) // _SAMPLE)]]
    # A word that is repeated is no further evidence.
    scores = [dict(py3langid.rank(" ".join(dict.fromkeys(text.split())))) for text in sample]
    firsts = [next(iter(each)) for each in scores]
    # A few words can pass for any language, so a further one must clearly beat those that are known to be there.
    known: list[str] = []
    for code, _ in Counter(firsts).most_common():
        own = [each for each, first in zip(scores, firsts, strict=True) if first == code]
        clear = sum(all(each[code] - each[other] > _CLEAR_LEAD for other in known) for each in own)
        if not known or clear >= max(_FEWEST_TEXTS, _LEAST_SHARE * len(sample)):
            known.append(code)
    nearest = (max(known, key=each.__getitem__) for each in scores)
    counts = Counter(_SAME_WRITING.get(code, code) for code in nearest)
    if len(counts) > 1:
        return {code: round(count / len(sample), 2) for code, count in counts.most_common() if len(code) == 2}
    return {code: 1.0} if (code := _plain_language(sample)) else {}


def _plain_language(texts: Sequence[str]) -> str:
    """That of nearly all texts, which are judged several at a time."""
    import py3langid

    groups = [""]
    for text in texts:
        if len(groups[-1].encode()) >= _GROUP_CHARACTERS:
            groups.append("")
        groups[-1] += f" {text}"
    if len(groups) < 3:
        return ""
    found = (py3langid.classify(group)[0] for group in groups)
    ((code, count),) = Counter(_SAME_WRITING.get(code, code) for code in found).most_common(1)
    return str(code) if count >= _PLAINLY * len(groups) and len(code) == 2 else ""


def shares_text(shares: Mapping[str, float]) -> str:
    return ", ".join(f"{code} {share:.0%}" for code, share in shares.items())
