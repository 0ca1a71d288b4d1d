"""Model-labelled rows: how they compare with people's random sample, and what they add to the coding."""

from dataclasses import replace

import numpy as np

from tuitopic.api import Array
from tuitopic.coding.coded import Coded
from tuitopic.coding.learner import Lessons, Task
from tuitopic.coding.mentions import coding_matrix, mentions_of, strongest_mentions, with_codes
from tuitopic.core.records import CoderTrial
from tuitopic.topics.outline import Labelling, Outline


class Labelled:
    """The labels, in terms of the topics as they are now."""

    def __init__(self, labelling: Labelling, outline: Outline, task: Task) -> None:
        self._coder, self._allows_several, successor = labelling.coder, task.allows_several, outline.successor
        # It knows nothing of a topic that was added or split since, and a rule needs no second opinion.
        asked = {successor[topic] for topic in labelling.topics} - {topic for topic, words, _ in task.rules if words}
        self._was_asked = np.isin(np.arange(len(successor)), list(asked.intersection(task.topics)))
        self._codes = {
            row: [(successor[topic], start, stop) for topic, start, stop in own if self._was_asked[successor[topic]]]
            for row, own in labelling.codes.items()
        }

    def _has_code(self, rows: Array) -> Array:
        has_code = np.zeros((len(rows), len(self._was_asked)), dtype=bool)
        for place, row in enumerate(rows.tolist()):
            has_code[place, [topic for topic, _, _ in self._codes[row]]] = True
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
        codes = {row: [topic for topic, _, _ in self._codes[row]] for row in rows.tolist()}
        for mention in earlier[np.isin(earlier["row"], rows) & ~self._was_asked[earlier["topic"]]]:
            codes[int(mention["row"])].append(int(mention["topic"]))
        codes = {row: topics[: None if self._allows_several else 1] for row, topics in codes.items()}
        members[rows] = [next(iter(topics), -1) for topics in codes.values()]
        quoted = [(row, *each) for row in codes for each in self._codes[row] if each[0] in codes[row]]
        own_rows, topics, starts, stops = np.array(quoted, dtype=np.int64).reshape(-1, 4).T
        mentions = [with_codes(earlier, codes), mentions_of(own_rows, topics, 1.0, starts, stops)]
        return replace(learner, members=members, mentions=strongest_mentions(np.concatenate(mentions)))
