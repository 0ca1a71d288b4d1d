"""Model-labelled rows: how they compare with people's random sample, and what they add to the coding."""

from dataclasses import replace

import numpy as np

from tuitopic.api import Array
from tuitopic.coding.coded import Coded
from tuitopic.coding.learner import Lessons, Task
from tuitopic.coding.mentions import coding_matrix, with_codes
from tuitopic.core.records import CoderTrial
from tuitopic.topics.outline import Labelling, Outline


class Labelled:
    """The labels, in terms of the topics as they are now."""

    def __init__(self, labelling: Labelling, outline: Outline, task: Task) -> None:
        self._coder, self._most, successor = labelling.coder, None if task.allows_several else 1, outline.successor
        # It knows nothing of a topic that was added since, and a rule or a search needs no second opinion.
        asked = {successor[topic] for topic in labelling.topics}.intersection(task.topics).difference(task.gathered)
        asked -= {topic for topic, words, _ in task.rules if words}
        self._was_asked, self._codes = np.isin(np.arange(len(successor)), list(asked)), dict[int, list[int]]()
        for row, given in labelling.codes.items():
            topics = list(dict.fromkeys(successor[topic] for topic in given))
            if outline.headings.isdisjoint(topics):  # it never chose among the parts of a split
                self._codes[row] = [topic for topic in topics if topic in asked][: self._most]

    def _has_code(self, rows: Array) -> Array:
        has_code = np.zeros((len(rows), len(self._was_asked)), dtype=bool)
        for place, row in enumerate(rows.tolist()):
            has_code[place, self._codes[row]] = True
        return has_code

    def trial(self, sample: Lessons, learner: Coded) -> CoderTrial:
        """On the random rows that it has labelled. `learner` has not learned from the labels."""
        is_labelled = np.isin(sample.rows, list(self._codes))
        rows, counts = sample.rows[is_labelled], sample.was_asked[is_labelled] & self._was_asked
        people = sample.has_code[is_labelled] & counts

        def f1(given: Array) -> float:
            return float(2 * np.sum(given & people) / max(np.sum(given & counts) + people.sum(), 1))

        learned = coding_matrix(learner.members, learner.mentions, len(self._was_asked))[rows].toarray() > 0
        return CoderTrial(coder=self._coder, rows=len(rows), f1=f1(self._has_code(rows)), learner_f1=f1(learned))

    def rows_besides(self, people: Lessons) -> Array:
        return np.setdiff1d(list(self._codes), people.rows).astype(np.int64)

    def added_to(self, people: Lessons) -> Lessons:
        own = self.rows_besides(people)
        order = np.argsort(rows := np.concatenate([people.rows, own]))
        has_code = np.vstack([people.has_code, self._has_code(own)])
        was_asked = np.vstack([people.was_asked, np.tile(self._was_asked, (len(own), 1))])
        return Lessons(rows[order], has_code[order], was_asked[order])

    def laid_over(self, learner: Coded, rows: Array) -> Coded:
        """The probabilities stay the learner's, as those are what people's sample can correct."""
        earlier, members = learner.every_mention, learner.members.copy()
        codes: dict[int, list[int]] = {row: [] for row in rows.tolist()}
        for mention in earlier[np.isin(earlier["row"], rows) & ~self._was_asked[earlier["topic"]]]:
            codes[int(mention["row"])].append(int(mention["topic"]))
        codes = {row: (unasked + self._codes[row])[: self._most] for row, unasked in codes.items()}
        members[rows] = [next(iter(topics), -1) for topics in codes.values()]
        return replace(learner, members=members, mentions=with_codes(earlier, codes))
