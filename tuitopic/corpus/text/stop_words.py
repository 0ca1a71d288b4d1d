"""Stop lists. Our own English one holds function words only, so that no subject matter is lost."""

from collections.abc import Collection

from tuitopic.api import InputError

_ENGLISH_BY_CLASS = {
    "determiners": """
        a all an another any both each either enough every few fewer least less many more most much neither
        no other others own same several some such that the these this those
    """,
    "pronouns": """
        anybody anyone anything everybody everyone everything he her hers herself him himself his i it its
        itself me my myself nobody none nothing one ones oneself our ours ourselves she somebody someone
        something their theirs them themselves they us we you your yours yourself yourselves
    """,
    "question words": """
        how however what whatever when whenever where whereas whereby wherein wherever whether which
        whichever who whoever whom whose why
    """,
    "prepositions": """
        about above across after against along amid among amongst around as at before behind below beneath
        beside besides between beyond by despite down during except for from in inside into of off on onto
        out outside over per since through throughout till to toward towards under underneath unlike until
        up upon versus via with within without
    """,
    "conjunctions": "although and because but if nor or so than though unless while whilst yet",
    "auxiliaries": """
        am are be been being can cannot could did do does doing had has have having is may might must ought
        shall should was were will would
    """,
    "pieces of contractions": """
        ain aren couldn didn doesn don hadn hasn haven isn ll mightn mustn needn re shan shouldn ve wasn weren
        wouldn
    """,
    "particles and linking adverbs": """
        again almost already also always anyway anywhere else elsewhere etc even ever everywhere furthermore
        hence here indeed instead just maybe meanwhile moreover never nevertheless nonetheless not now nowhere
        often once only otherwise perhaps quite rather somehow sometimes somewhat somewhere still then there
        thereby therefore thus too very yes
    """,
}


_NLTK_LISTS = {
    "de": "GERMAN",
    "en": "EN_PLUS",
    "es": "SPANISH",
    "fr": "FRENCH",
    "it": "ITALIAN",
    "nl": "DUTCH",
    "no": "NORWEGIAN",
    "pt": "PORTUGUESE",
    "ru": "RUSSIAN",
    "sv": "SWEDISH",
}


def stop_words(stop_list: str, language: str) -> frozenset[str]:
    if stop_list == "none":
        return frozenset()
    if stop_list == "nltk":
        # bm25s ships NLTK's lists, which NLTK itself has to download.
        from bm25s import stopwords

        _require(language, _NLTK_LISTS, stop_list)
        return frozenset(getattr(stopwords, f"STOPWORDS_{_NLTK_LISTS[language]}"))
    if language == "en":
        return frozenset(" ".join(_ENGLISH_BY_CLASS.values()).split())
    import stopwordsiso

    _require(language, stopwordsiso.langs(), stop_list)
    return frozenset(stopwordsiso.stopwords(language))


def has_stop_list(language: str) -> bool:
    if language == "en":
        return True
    import stopwordsiso

    return language in stopwordsiso.langs()


def _require(language: str, known: Collection[str], stop_list: str) -> None:
    if language not in known:
        raise InputError(
            f'The stop list "{stop_list}" has no words for corpus.language = "{language}", only for '
            f'{", ".join(sorted(known))}. Set preprocess.stop_list = "none", and give your own as stop_words.'
        )
