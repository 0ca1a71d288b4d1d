"""Each cleaner removes its own kind of noise and nothing else, and the stage keeps the texts as they were written."""

import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tuitopic
from coding_helpers import MULTIPLE, NAMES, coding_project, joined, rows_about
from driving import driving
from helpers import THEMES, apply_to, read_csv, theme_of, write_csv
from tuitopic.analysis.documents import read_document
from tuitopic.analysis.report.page import Report
from tuitopic.api import CleanerPlugin, InputError
from tuitopic.corpus.cleaning import needed_cleaners
from tuitopic.settings.registry import Registry
from tuitopic.store.projects import load_project

REGISTRY = Registry()
CLEANERS = [entry.plugin.name for entry in REGISTRY.all(CleanerPlugin)]


def cleaned(name, texts, **options):
    cleaner = REGISTRY.get(CleanerPlugin, name).configured(options, Path()).create()
    state = json.loads(json.dumps(cleaner.learn(texts)))
    return [" ".join(cleaner.clean(text, state).split()) for text in texts]


CASES = [
    ("decoding", "The cafÃ© wasnâ€™t open.\nThe café was.", "The café wasn’t open. The café was."),
    ("markup", '<div class="a"><p>One</p><p>t<b>w</b>o&nbsp;&amp; <br/>three</p></div>', "One two & three"),
    ("markup", "<style>p {color: red}</style><!-- hid --><p>Hello<script>let a = 1</script>", "Hello"),
    ("markup", "&lt;p&gt;Fish &amp;amp; chips&lt;/p&gt; &#163;5", "Fish & chips £5"),
    ("markup", "<jats:p>If a < b and <i>p</i><0.05</jats:p>", "If a < b and p<0.05"),
    ("markup", "[b]See[/b] [the menu](https://a.example/m) ![](http://a.example/p.png)", "See the menu"),
    (
        "pdf",
        "The ﬁnance of hos-\npitals, con\xadgestion(cid:12) and UN-\nESCO",
        "The finance of hospitals, congestion and UNESCO",
    ),
    (
        "pdf",
        "A well-\nknown and well-known Anglo-\nSaxon, short-\nand long",
        "A well-known and well-known Anglo-Saxon, short- and long",
    ),
    ("headers", "From: ann@a.example\nSubject: Re: Late\n  again\nLines: 3\n\nIt is late.", "Late again It is late."),
    ("replies", "Yes.\n\nOn 3 May 2024, Ann <a@b.example>\nwrote:\n> Is it?\n>> Well?\nAnd more.", "Yes. And more."),
    ("replies", "Done.\n-----Original Message-----\nFrom: Ann\nPlease do it.", "Done."),
    ("replies", "Done.\n\nFrom: Ann\nSent: Monday\nTo: Bo\n\nPlease do it.", "Done."),
    ("replies", "Done.\nOn Mon, 3 May 2024 at 10:00, Ann wrote:\nPlease do it.", "Done."),
    ("signatures", "It broke.\n\nKind regards,\nAnn Lee\nAcme Ltd\nPS it leaks", "It broke. PS it leaks"),
    ("signatures", "It broke.\n-- \nAnn, who never has a short motto to put under her mails", "It broke."),
    ("signatures", "It broke.\n\nSent from my iPhone", "It broke."),
    ("links", "See https://a.example/x?y=1&z=2, www.a.example or (bit.ly/ab).", "See , or ."),
    ("links", "@shop_help write to <ann.lee+x@mail.a.example> at news.cs.mit.edu", "write to at"),
    ("links", "I use Amazon.com, doi:10.1000/182 请看http://t.cn/ab谢谢", "I use Amazon, 请看谢谢"),
    ("placeholders", "[No abstract available]", ""),
    ("placeholders", "<Media omitted>", ""),
    ("placeholders", "No description provided.", ""),
    ("placeholders", "We [inaudible 00:12] left. (Laughter.)", "We left."),
]


@pytest.mark.parametrize(("name", "text", "expected"), CASES, ids=range(len(CASES)))
def test_a_cleaner_removes_its_kind_of_noise(name, text, expected):
    assert cleaned(name, [text]) == [expected]


SOUND = [
    "Fish & chips at AT&T cost <5 pounds, and 3<x>2. R&D; yes",
    "We met @ 5pm, paid 3@2.50 and left.It was late, e.g. for .NET or Node.js",
    "Naïve Zoë’s crème brûlée – “très” bon, 北京 😀",
    "Ann: Did you go?\nBo: Yes.\nDate: Monday",
    "The wait:\n> 5 minutes\n>=3 stars",
    "Good food.\nThanks\nBut I must add that the waiter spilled the soup all over my coat.",
    "As Orwell wrote:\nbe plain [sic] (see above).",
    "No answer from support, and no comments",
    "A well-made thing -\nor not",
]


def test_sound_text_needs_no_cleaner():
    assert needed_cleaners(SOUND, REGISTRY, Path()) == ([], SOUND)
    assert all(cleaned(name, SOUND) == [" ".join(text.split()) for text in SOUND] for name in CLEANERS)


def test_boilerplate_goes_and_what_people_repeat_stays():
    said = [row["text"] + "." for row in rows_about(count=200)]
    stock = "The soup was cold and the waiter was very rude to us."
    bodies = [
        [text, f"{text} {stock}", f"{stock} {text}", stock, "Not enough parking."][n % 5] for n, text in enumerate(said)
    ]
    frames = ["Dear valued support team,\n{}", "{}\n\nTicket {} was sent from our web form.", "{} © {} Acme Ltd.", "{}"]
    texts = [frames[n % 4].format(body, 1990 + n) for n, body in enumerate(bodies)]
    assert cleaned("boilerplate", texts) == bodies
    kept = cleaned("boilerplate", texts, keep=["web form"], remove=["enough PARKING"])
    assert (sum("web form" in text for text in kept), sum("parking" in text for text in kept)) == (50, 0)


PIECES = st.sampled_from(
    [
        *"<>&@.-:\n /[]()é\xad#;!",
        "<p>",
        "<![",
        "<!--",
        "<script>",
        "&#",
        "http://",
        "From: a\n",
        "Subject:",
        "--",
        "ab",
        "\x00",
        "Ã",
    ]
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(PIECES | st.text(max_size=3), max_size=25).map("".join))
def test_any_text_is_cleaned_without_an_error_and_words_around_it_survive(noise):
    for name in CLEANERS:
        (text,) = cleaned(name, [f"Walrus tusks gleam {noise}"])
        assert text.startswith("Walrus tusks gleam")
        cleaned(name, [noise])


FOOTERS = [
    "This message is confidential and meant for the addressee alone.",
    "Please consider the trees before printing.",
]
NOISE = {
    "links": lambda text, n: f"{text} https://www.shop.example/help/article?id={n} @shop_support help@shop.example",
    "markup": lambda text, n: f'<div class="comment"><span style="color:red">{text}</span>&nbsp;&quot;</div>',
    "boilerplate": lambda text, n: f"{text}\n\n{FOOTERS[n // 4 % 2]}",
    "pdf": lambda text, n: re.sub(r"(\w{3})(\w{4})", "\\1-\n\\2" if n % 3 else "\\1\xad\\2", text, count=2).replace(
        "fi", "ﬁ"
    ),
    "headers": lambda text, n: f"From: writer {n % 3}\nOrganization: college\nNntp-Posting-Host: machine\n\n{text}",
}


@pytest.mark.parametrize("name", NOISE)
@pytest.mark.slow
def test_init_turns_on_what_the_corpus_needs_and_the_topics_are_those_of_the_clean_texts(bench, name):
    rows = rows_about(count=120)
    write_csv(bench.folder / "noisy.csv", [row | {"text": NOISE[name](row["text"], n)} for n, row in enumerate(rows)])
    printed = bench.command("init", "noisy.csv").stdout
    assert ("before:" in printed, "after:" in printed, f"{name} in " in printed) == (True, True, True)
    assert list(load_project(bench.path).runs[0].clean) == [name]
    run = bench.fit("model.name=nmf", "model.topics=4")
    write_csv(bench.folder / "sound.csv", rows)
    sound = bench.fit("model.name=nmf", "model.topics=4", "corpus.path=sound.csv", f"clean.{name}=false")
    assert (run.terms, run.assignments.tolist()) == (sound.terms, sound.assignments.tolist())
    assert run.table("documents")["text"].tolist() == [row["text"] for row in read_csv(bench.folder / "noisy.csv")]
    assert list(run.table("documents").columns) == list(sound.table("documents").columns)


def with_footers(rows):
    return [row | {"text": f"<p>{row['text']}</p><p>{FOOTERS[0]}</p>"} for row in rows]


@pytest.fixture
def run(bench):
    rows = [*with_footers([*rows_about(NAMES[:3], 150), joined("space", "cooking")]), {"id": "x", "text": "[deleted]"}]
    cleaners = "[clean]\nmarkup = true\nboilerplate = true\nplaceholders = true\nlinks = false\n"
    coding_project(bench, rows, model='name = "themes"\ntopics = 3', more=f"{cleaners}{MULTIPLE}")
    return bench.fit()


def test_a_run_counts_and_lists_what_was_removed_and_its_encoder_never_saw_it(bench, run):
    table = run.table("cleaning")
    assert table.dropna(subset="texts").set_index("cleaner")["texts"].to_dict() == {
        "markup": 151,
        "placeholders": 1,
        "boilerplate": 151,
    }
    assert table["removed"].dropna().tolist() == FOOTERS[:1]
    assert run.table("documents")["skip_reason"].iloc[-1] == "empty text"
    assert not re.search("confidential|<p>", " ".join([*bench.encoded(), *run.table("quotes")["quote"]]))
    pages = [Report(run.results, with_quotes=quotes).page("t", "r") for quotes in (True, False)]
    assert ["meant for the addressee" in page for page in pages] == [True, False]
    assert "removes HTML tags" in pages[1]


def test_the_words_that_earned_a_code_are_found_in_the_text_as_written(run):
    passages, text = run.table("passages").query("row == 151"), run.results.fitted.rows[150]["text"]
    spans = [text[each.start : each.end].split()[:3] for each in passages.itertuples()]
    assert {theme_of(words) for words in spans} == {"space", "cooking"}


def test_new_texts_are_cleaned_by_what_the_run_learned(bench, run):
    write_csv(bench.folder / "one.csv", [read_document(run.results, 4, []).columns])
    apply_to(run, bench.folder / "one.csv", bench.folder / "out.csv")
    assert float(read_csv(bench.folder / "out.csv")[0]["topic_0"]) == pytest.approx(run.theta[4, 0], abs=1e-5)
    text = run.results.fitted.rows[4]["text"]
    assert tuitopic.TopicModel.load(run.path).transform([text])[0] == pytest.approx(run.theta[4], abs=1e-5)
    write_csv(bench.folder / "wave.csv", with_footers(rows_about(count=80, seed=1)))
    updated = run.update(bench.folder / "wave.csv")
    assert [theme_of(topic.terms[:1]) for topic in updated.topics if topic.new] == ["banking"]
    assert "confidential" not in updated.terms
    assert updated.manifest.corpus.cleaning[0].texts == 231


def test_a_project_that_names_no_cleaner_is_not_cleaned_and_topic_model_chooses_for_itself(bench):
    rows = bench.corpus(with_footers(rows_about(count=80)))
    bench.project('name = "nmf"\ntopics = 4')
    assert "confidential" in bench.fit().terms
    texts = [row["text"] for row in rows]
    assert "confidential" not in tuitopic.TopicModel("nmf", 4, metrics=[]).fit(texts).terms_
    assert "confidential" in tuitopic.TopicModel("nmf", 4, metrics=[], clean={}).fit(texts).terms_


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("link = true", 'clean.link: .*Did you mean "links"'),
        ("links = 1", "give true, false"),
        ("boilerplate.kep = []", "keep"),
    ],
)
def test_a_mistake_under_clean_is_named(bench, line, message):
    bench.corpus()
    with pytest.raises(InputError, match=message):
        load_project(bench.project(more=f"[clean]\n{line}"))


def test_a_local_cleaner_runs_in_its_place_and_can_be_swept(bench):
    plugin = """
class Swap(Cleaner):
    def clean(self, text, state):
        return text.replace("<b>", "leftover ").replace("orbit", "ellipse")
@hookimpl
def tuitopic_cleaners():
    return [CleanerPlugin(name="swap", summary="Swaps.", implementation=Swap)]
"""
    generator = random.Random(0)
    bench.corpus([f"<b>{' '.join(generator.choices(words, k=9))}" for words in list(THEMES.values()) * 20])
    more = '[clean]\nmarkup = true\n[sweep]\n"clean.swap" = [false, true]'
    bench.project('name = "nmf"\ntopics = 4', plugin=plugin, more=more, metrics=["diversity"])
    assert [{"orbit", "ellipse", "leftover"} & set(run.terms) for run in bench.fit_all()] == [{"orbit"}, {"ellipse"}]
    assert "markup, swap" in bench.command("compare", "project.toml").stdout


@pytest.mark.anyio
async def test_the_guided_set_up_shows_a_before_and_after_and_the_form_turns_a_cleaner_off(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    write_csv(bench.folder / "mail.csv", with_footers(rows_about(count=60)))
    async with driving(bench.folder / "mail.csv") as tui:
        await tui.until("before: <p>")
        await tui.press("f")
        await tui.until(lambda: getattr(tui.app, "session", None) and tui.live)
        await tui.press("x", "6")
        assert list(load_project(bench.folder / "mail.toml").runs[0].clean) == ["markup", "boilerplate"]
        tui.app.screen.query("CleaningSection Tick").last().focus()
        await tui.press("space", "ctrl+s")
    assert list(load_project(bench.folder / "mail.toml").runs[0].clean) == ["markup"]
