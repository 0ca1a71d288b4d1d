"""The report's first page, which is kept to a number of words."""

from dataclasses import dataclass

from tuitopic.analysis.estimates.correction import basis_sentence, correction_of
from tuitopic.analysis.estimates.sizes import NO_TOPIC, Sizes
from tuitopic.analysis.findings.answer import caution
from tuitopic.analysis.findings.questions import Findings
from tuitopic.analysis.quotes import ShortQuotes
from tuitopic.analysis.summaries import SHARES_OF_WORDS, SHARES_OVERLAP, question_wordings
from tuitopic.common.wording import counted, listed, percent_text
from tuitopic.core.records import NO_STRUCTURE
from tuitopic.topics.results import Results

_WORDS = 530  # which leaves room under 600 for the title, the headings and the names of the folded sections
_MOST_FINDINGS, _WORDS_FOR_FINDINGS = 5, 180
_ABOUT_SHAKY = "* Shaky: other such texts would divide differently here."
_QUOTE_WORDS = (28, 22, 18, 14)
_MOST_THEMES, _LONGEST_NAME, _LONGEST_QUESTION = 30, 12, 30


@dataclass(frozen=True)
class Theme:
    id: int
    name: str
    size: float
    share: str
    quote: str
    is_shaky: bool


@dataclass(frozen=True)
class FirstPage:
    analysed: str
    findings: list[str]
    about_findings: str
    themes: list[Theme]
    other_themes: str


def _words(*texts: str) -> int:
    return sum(len(text.split()) for text in texts)


def first_page(results: Results, sizes: Sizes, findings: Findings, with_quotes: bool) -> FirstPage:
    analysed = _analysed(results, sizes)
    for most in range(_MOST_FINDINGS, 0, -1):
        stated = findings.strongest(most)
        sentences = [answer.wording.sentence(effect) for answer, effect in stated]
        if _words(*sentences) <= _WORDS_FOR_FINDINGS:
            break
    warning = caution([answer for answer, _ in stated])
    about = f"Brackets hold 95% intervals. {warning}" if sentences else _no_findings(findings)
    themes, others = _themes(results, sizes, _WORDS - _words(analysed, about, *sentences), with_quotes)
    return FirstPage(analysed, sentences, about, themes, others)


def _analysed(results: Results, sizes: Sizes) -> str:
    corpus, topics = results.record.corpus, results.topic_set
    first, last = corpus.summary.dates or ("", "")
    # A column of years is read as each year's first day.
    length = 4 if first.endswith("-01-01") and last.endswith("-01-01") else None
    dates = f", dated {' to '.join(dict.fromkeys([first[:length], last[:length]]))}" if first else ""
    hidden = [sizes.shares[topic.id] for topic in topics.topics if topic.hidden]
    unscored = corpus.rows - topics.documents
    left_out = f", and left out {counted(unscored, 'row')} for the reasons under Methods" if unscored else ""
    outliers = f", and {sizes.text(NO_TOPIC)}{' of the words' * topics.by_words} are in none" if sizes.has_rest else ""
    asked = listed([f"“{' '.join(wording.split()[:_LONGEST_QUESTION])}”" for wording in question_wordings(corpus)[:3]])
    texts = f"{counted(topics.documents, 'answer')} to {asked}" if asked else counted(topics.documents, "text")
    sentences = [
        f"We analysed {texts}{dates}{left_out}.",
        f"They fall into {counted(len(topics.shown), 'theme')}{outliers}.",
        *([] if topics.has_structure else [NO_STRUCTURE]),
        *([SHARES_OF_WORDS] if topics.by_words else []),
        *(
            [f"We set aside {counted(len(hidden), 'further theme')}, with {percent_text(sum(hidden))}."]
            if hidden
            else []
        ),
        *([f"All {sizes.remark}."] if sizes.remark else []),
        *([SHARES_OVERLAP] if topics.shares_overlap else []),
        *filter(None, [basis_sentence(results, correction_of(results))]),
    ]
    if (validation := results.notes.validation) and validation.with_model and not results.outline.sampled:
        check = validation.with_model[0]
        sentences.append(f"A person agreed with the coding on {check.same:.0%} of {counted(check.documents, 'text')}.")
    return " ".join(sentences)


def _no_findings(findings: Findings) -> str:
    doubted = {each.topic for answer in findings.answers for each in answer.findings if findings.doubt(answer, each)}
    if doubted & findings.unmeasured:
        return "There are none that we can stand behind yet. Those under All findings rest on the model's draft."
    if doubted:
        return "There are none that we can stand behind. Those under All findings rest on shaky themes, or are weak."
    if columns := listed([answer.wording.column.title for answer in findings.answers]):
        has_untested = any(effect.untested for answer in findings.answers for effect in answer.effects)
        caveat = " Some themes or groups had too few texts to be tested." if has_untested else ""
        return f"There are none: by {columns}, no theme differs more than chance would explain.{caveat}"
    return "There are none, as the themes were not compared with any group, date or rating."


def _themes(results: Results, sizes: Sizes, words: int, with_quotes: bool) -> tuple[list[Theme], str]:
    """As many of the largest as the words allow, with the longest quotes that do not crowd one out."""
    topics = sorted(results.topics, key=lambda topic: -sizes.shares[topic.id])
    quotes = [ShortQuotes(results, topic.id) if with_quotes else None for topic in topics[:_MOST_THEMES]]

    def themes_within(most_words: int) -> list[Theme]:
        themes, left = [], words
        for topic, own in zip(topics, quotes, strict=False):
            name, quote = " ".join(topic.name.split()[:_LONGEST_NAME]), own.best(most_words) if own else ""
            if (left := left - _words(name, quote) - 1) >= 0:
                themes.append(
                    Theme(
                        topic.id,
                        name,
                        sizes.shares[topic.id],
                        sizes.text(topic.id),
                        quote,
                        results.topic_set.is_shaky(topic.id),
                    )
                )
        return themes

    themes = max(map(themes_within, _QUOTE_WORDS), key=len)
    remarks = [_ABOUT_SHAKY] if any(theme.is_shaky for theme in themes) else []
    if others := topics[len(themes) :]:
        remarks.append(f"Below: {counted(len(others), 'smaller theme')}, with up to {sizes.text(others[0].id)} each.")
    return themes, " ".join(remarks)
