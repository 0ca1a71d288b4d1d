"""The built-in metrics, quick ones first, as they are scored in this order."""

from pathlib import Path

from tuitopic.api import MetricPlugin, Options, hookimpl, option
from tuitopic_builtin import citations


class InternalCoherenceOptions(Options):
    epochs: int | None = option(None, "Passes over the corpus. Left out: 5, or fewer for a large one.", minimum=1)


class ExternalCoherenceOptions(Options):
    vectors: Path | None = option(None, "A file of word vectors. Left out: word2vec-google-news-300.")
    download: bool = option(False, "Fetch word2vec-google-news-300, which is 1.7 GB, if it is not here.")


@hookimpl
def tuitopic_metrics() -> list[MetricPlugin]:
    return [
        MetricPlugin(
            name="diversity",
            summary="Share of top terms that are distinct.",
            implementation="tuitopic_builtin.metrics.diversity:Diversity",
            measures="diversity",
            default=True,
        ),
        MetricPlugin(
            name="npmi",
            citation=citations.NPMI,
            summary="How much a topic's terms co-occur, -1 to 1.",
            implementation="tuitopic_builtin.metrics.cooccurrence:Npmi",
            measures="coherence",
            default=True,
        ),
        MetricPlugin(
            name="nmi",
            summary="Match of topics and labels, 0 to 1.",
            implementation="tuitopic_builtin.metrics.classes:Nmi",
            default=True,
        ),
        MetricPlugin(
            name="wec_in",
            summary="Likeness of a topic's terms in this corpus.",
            implementation="tuitopic_builtin.metrics.word_vectors:InternalCoherence",
            options=InternalCoherenceOptions,
            version="2",
            measures="coherence",
        ),
        MetricPlugin(
            name="wec_ex",
            summary="Likeness of a topic's terms in other text.",
            implementation="tuitopic_builtin.metrics.word_vectors:ExternalCoherence",
            measures="coherence",
            options=ExternalCoherenceOptions,
        ),
        MetricPlugin(
            name="umass",
            citation=citations.UMASS,
            summary="How much terms share documents, up to 0.",
            implementation="tuitopic_builtin.metrics.cooccurrence:UMass",
            measures="coherence",
        ),
        MetricPlugin(
            name="c_v",
            citation=citations.C_V,
            summary="How alike terms co-occur, up to 1.",
            implementation="tuitopic_builtin.metrics.cooccurrence:Cv",
            measures="coherence",
        ),
        MetricPlugin(
            name="stop_word_share",
            summary="Share of top terms that are stop words.",
            implementation="tuitopic_builtin.metrics.junk:StopWordShare",
            higher_is_better=False,
        ),
        MetricPlugin(
            name="non_alphabetic_share",
            summary="Share of top terms with a digit or sign.",
            implementation="tuitopic_builtin.metrics.junk:NonAlphabeticShare",
            higher_is_better=False,
        ),
        MetricPlugin(
            name="purity",
            summary="Share in their topic's main class, 0 to 1.",
            implementation="tuitopic_builtin.metrics.classes:Purity",
        ),
        MetricPlugin(
            name="ami",
            summary="Like nmi, with chance at 0.",
            implementation="tuitopic_builtin.metrics.classes:Ami",
        ),
        MetricPlugin(
            name="ari",
            summary="Pairs grouped as by label; chance is 0.",
            implementation="tuitopic_builtin.metrics.classes:Ari",
        ),
        MetricPlugin(
            name="accuracy",
            summary="Held-out labels predicted from topics.",
            implementation="tuitopic_builtin.metrics.held_out:Accuracy",
        ),
        MetricPlugin(
            name="macro_f1",
            summary="As accuracy, with classes weighed alike.",
            implementation="tuitopic_builtin.metrics.held_out:MacroF1",
        ),
        MetricPlugin(
            name="perplexity",
            summary="Surprise at held-out words.",
            implementation="tuitopic_builtin.metrics.held_out:Perplexity",
            higher_is_better=False,
        ),
    ]
