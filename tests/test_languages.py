"""Words in any script, the user's own stop words, and corpora in several languages."""

import random
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import normalized_mutual_info_score

from helpers import write_csv
from tuitopic.api import InputError
from tuitopic.corpus.text import word_forms
from tuitopic.corpus.text.language import language_shares
from tuitopic.corpus.text.preprocess import Preprocessor
from tuitopic.corpus.text.tokenizer import Tokenizer
from tuitopic.fitting.vocabulary import count_known_terms
from tuitopic.operations.proposal import propose
from tuitopic.settings.keys import PRESETS
from tuitopic.settings.schema import PreprocessSettings


def terms(text, language="en", others=(), **steps):
    steps = PreprocessSettings(**{**PRESETS["default"], "split": "unicode", **steps})
    preprocessor = Preprocessor(steps, language, Path(), others)
    tokens, _ = preprocessor.normalize(preprocessor.tokenizer.tokenize([text]), [text])
    is_term = preprocessor.is_term(tokens.words)
    return [tokens.words[word] for word in tokens.ids if is_term[word]]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "I won’t, they didn't, dont. O’Brien's 'team' won. It’s ＯＫ", "o'brien team won ok"),
        ("tr", "İSTANBUL İstanbul'da istanbul ILIK ılık ilik İŞÇİ", "istanbul istanbul istanbul ılık ılık ilik işçi"),
        ("fr", "L'école qu’aime d'Artagnan", "école aime artagnan"),
        ("de", "Straße ÄRGER", "straße ärger"),
        ("el", "ΔΡΌΜΟΣ δρόμος", "δρόμος δρόμος"),
        ("ru", "молоко́ молоко йогурт", "молоко молоко йогурт"),
        ("ar", "مَدْرَسَة مدرسة مـدرسة فِي", "مدرسة مدرسة مدرسة"),
        ("he", 'שָׁלוֹם שלום צה"ל', 'שלום שלום צה"ל'),
        ("fa", "کتاب\u200cها كتاب", "کتاب\u200cها کتاب"),
        ("hi", "विद्यालय में शिक्षक क्\u200dषमता क्षमता", "विद्यालय शिक्षक क्षमता क्षमता"),
        ("ja", "東京の電車が遅れました。猫とｺﾝﾋﾟｭｰﾀｰです", "東京 電車 遅れ 猫 コンピューター"),
        ("th", "อาหารอร่อยและโรงเรียน", "อาหาร อร่อย โรงเรียน"),
        ("zh", "学生喜欢足球", "学生 喜欢 足球"),
    ],
)
def test_words_are_found_by_the_rules_of_their_language(language, text, expected):
    assert terms(text, language) == expected.split()


def test_korean_loses_its_particles_with_the_extra_and_names_the_extra_without(monkeypatch):
    assert terms("학교에서 학교는 배송이 늦었습니다", "ko", lemmatize=True) == ["학교", "학교", "배송", "늦다"]
    word_forms._kiwi.cache_clear()
    monkeypatch.setitem(sys.modules, "kiwipiepy", None)
    with pytest.raises(InputError, match=r"pip install 'tuitopic\[korean\]'"):
        terms("학교에서", "ko", lemmatize=True)


def test_english_keeps_its_i_beside_turkish():
    assert terms("Internet the ve IŞIK", "en", ["tr"]) == ["internet", "ışık"]


@pytest.mark.parametrize("split", ["unicode", "scikit-learn"])
def test_stop_words_work_as_they_are_typed(split):
    text = "Ask O’Brien in NEW York about new e-mail, mail and York."
    assert terms(text, split=split, stop_words=["New York", "O'Brien", "E-mail"]) == ["ask", "new", "mail", "york"]


def test_a_stopped_phrase_is_stopped_in_new_texts_too(bench):
    bench.corpus([f"new york {'rocket planet' if n % 2 else 'new oven'} number{n % 7}" for n in range(60)])
    bench.project('name = "nmf"\ntopics = 2', more='[preprocess]\nstop_words = ["New York"]', metrics=[])
    fitted = bench.fit().results.fitted
    counts = count_known_terms(["New York", "new"], fitted.terms, fitted.preprocessing).counts
    assert ("york" in fitted.terms, counts.sum(axis=1).tolist()) == (False, [0, 1])


def test_emoji_can_be_terms():
    assert terms("Great👍🏽👍 pizza ❤️ 🇫🇷 ©", emoji=True) == ["great", "👍", "👍", "pizza", "❤", "🇫🇷"]
    assert terms("Great👍 pizza") == ["great", "pizza"]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.text("aAIıİé'’\" .-ש猫のก👍\u200c\u0301", max_size=20), max_size=4),
    st.sampled_from(["en", "tr", "ja", "fr"]),
)
def test_the_quick_way_through_many_texts_gives_the_words_of_each_alone(texts, language):
    tokenizer = Tokenizer(True, (), [language], True)
    tokens = tokenizer.tokenize(texts)
    alone = [
        word for text in texts for word in tokenizer.split(text) if len(word) > 1 or tokenizer.is_long_enough(word)
    ]
    assert [tokens.words[word] for word in tokens.ids] == alone


SAID = {
    "en": {
        "trains": ["The train was late", "The railway station was crowded", "The train ticket was not accepted"],
        "food": ["The soup was too salty", "The bread was fresh and tasty", "The dessert was far too sweet"],
        "doctors": [
            "The doctor did not examine me",
            "The nurse at the hospital was kind",
            "The clinic lost my blood test",
        ],
        None: ["again today", "last week", "on Monday morning", "as usual", "yesterday evening"],
    },
    "es": {
        "trains": ["El tren llegó tarde", "La estación de tren estaba llena", "No aceptaron el billete de tren"],
        "food": ["La sopa estaba muy salada", "El pan estaba fresco y rico", "El postre era demasiado dulce"],
        "doctors": [
            "El médico no me examinó",
            "La enfermera del hospital fue amable",
            "La clínica perdió mi análisis de sangre",
        ],
        None: ["otra vez hoy", "la semana pasada", "el lunes por la mañana", "como siempre", "ayer por la noche"],
    },
}


def remarks(languages, count=120):
    generator, rows = random.Random(0), []
    for number in range(count):
        said, label = SAID[languages[number * len(languages) // count]], ["trains", "food", "doctors"][number % 3]
        first, second = generator.sample(said[label], 2)
        rows.append({"text": f"{first} {generator.choice(said[None])}. {second}.", "label": label})
    return rows


def test_a_mix_is_told_from_one_language_with_odd_short_texts():
    english = [row["text"] for row in remarks(["en"])]
    assert language_shares([*english, *["ok", "pizza", "no", "la la", "Via Roma", "hotel sushi"] * 8]) == {"en": 1.0}
    assert language_shares([row["text"] for row in remarks(["en", "en", "en", "es"])]) == {"en": 0.75, "es": 0.25}


@pytest.mark.slow
def test_a_mixed_corpus_is_reported_and_its_themes_span_the_languages(bench):
    write_csv(bench.folder / "mixed.csv", rows := remarks(["en", "es"]))
    assert "en 50%, es 50%" in bench.command("init", "mixed.csv").stdout
    run = bench.fit("model.topics=3")
    assert "multilingual" in run.settings["encoder"]["model"]
    assert not {"the", "estaba", "el"} & set(run.terms)
    assert normalized_mutual_info_score([row["label"] for row in rows], run.assignments) > 0.95
    unaware = bench.fit("model.name=nmf", "model.topics=3", "corpus.other_languages=[]")
    assert (
        'several languages: en 50%, es 50%. For topics that span them, set corpus.language = "en" and'
        in unaware.warnings[0]
    )


WORDS = {
    "ta": "பள்ளி மாணவர் ஆசிரியர் புத்தகம் தேர்வு வகுப்பு நெல் விவசாயி மழை வயல்",
    "ka": "სკოლა მასწავლებელი წიგნი გამოცდა მოსწავლე წვიმა მინდორი ფერმერი ხორბალი წყალი",
    "ja": "電車が 駅は 切符を 遅延の 線路で 寿司が 料理は 野菜を 食堂の 醤油で",
    "th": "โรงเรียน นักเรียน หนังสือ ห้องเรียน การบ้าน อาหาร อร่อย ผลไม้ ข้าว ร้าน",
    "ko": "학교에서 학생이 선생님은 시험을 교실에 음식이 식당은 김치를 국물이 반찬도",
}


@pytest.mark.parametrize("language", WORDS)
def test_whatever_init_writes_fit_takes(bench, language):
    generator, words, space = random.Random(0), WORDS[language].split(), "" if language in ("ja", "th") else " "
    texts = [
        space.join(generator.choices(words[:5] if n % 2 else words[5:], k=8)) + " 😀" * (n % 9 == 0) for n in range(60)
    ]
    write_csv(bench.folder / "texts.csv", [{"text": text} for text in texts])
    proposal = propose(bench.folder / "texts.csv", bench.folder)
    bench.path.write_text(proposal.project_text)
    run = bench.fit("model.name=nmf", "model.topics=2")
    assert (proposal.table["language"], "😀" in run.terms) == (language, True)
    assert len(run.terms) <= 12
    assert len({*run.assignments[::2]}) == len({*run.assignments[1::2]}) == 1
    assert all(0 < len(topic.name) < 50 for topic in run.topics)
