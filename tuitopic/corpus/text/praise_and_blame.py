"""Which way a passage leans: a direction among the embeddings, from complaint to praise.

It is learned from pairs that differ in little but their tone. The pairs are model-written. A multilingual encoder
carries them into its other languages.
"""

from collections.abc import Callable

import numpy as np

from tuitopic.api import Array
from tuitopic.core.wording_vectors import unit

_LEAST_RIGHT = 0.9  # of the pairs, by the direction of the others. An encoder that gets fewer knows nothing of tone

_PAIRS = """
the staff were friendly | the staff were rude
the nurses were kind and caring | the nurses were cold and uncaring
very helpful | not helpful at all
they listened to me | nobody listened to me
I was treated with respect | I was treated like a number
everything was explained clearly | nothing was explained
we were kept informed | we were left in the dark
I was seen straight away | I had to wait for hours
it arrived on time | it arrived late
quick service | slow service
they called me back promptly | no one ever called me back
easy to get an appointment | impossible to get an appointment
the food was delicious | the food was tasteless
cooked to perfection | should have been cooked longer
fresh and hot | stale and cold
generous portions | tiny portions
great value for money | overpriced for what you get
reasonable prices | far too expensive
the room was spotless | the room was filthy
a comfortable bed | an uncomfortable bed
lovely and quiet | much too noisy
beautiful decor | shabby decor
plenty of space | cramped and crowded
plenty of parking | nowhere to park
a good choice of dishes | hardly any choice
our waiter was attentive | our waiter ignored us
the manager sorted it out at once | the manager refused to do anything
they got the order right | they got the order wrong
well packed | badly packed and damaged
works perfectly | stopped working after a week
easy to use | confusing to use
the app runs smoothly | the app keeps crashing
solid and well made | flimsy and cheaply made
the battery lasts all day | the battery dies quickly
fits perfectly | does not fit
just as described | nothing like the description
the refund came quickly | I am still waiting for my refund
it cured my symptoms | it made my symptoms worse
no side effects | terrible side effects
I feel much better | I feel awful
the pain is gone | I am in constant pain
I felt safe | I felt frightened
it put me at ease | it left me anxious
I learned a lot | I learned nothing
the teacher was inspiring | the teacher was boring
well organised | chaotic
my manager supports me | my manager does not support me
the pay is fair | we are underpaid
a manageable workload | we are overworked and understaffed
communication is excellent | communication needs to improve
there is nothing to improve | there is a lot to improve
I cannot fault it | it could be much better
could not have been better | could not have been worse
no problems at all | one problem after another
never disappoints | very disappointing
not bad at all | not good at all
exceeded my expectations | did not meet my expectations
I love it | I hate it
I really enjoyed it | I did not enjoy it
I was impressed | I was not impressed
very satisfied | very unhappy
highly recommended | would not recommend
I will definitely come back | I will never come back
well worth it | a waste of time and money
a must try | avoid at all costs
the best I have had | the worst I have had
excellent | terrible
good | bad
amazing experience | horrible experience
outstanding quality | mediocre quality
thank you so much | shame on you
keep up the good work | please fix this
professional and knowledgeable | unprofessional and clueless
honest and reliable | dishonest and unreliable
they went out of their way | they could not be bothered
the sauce was rich and full of flavour | the sauce was bland and greasy
tender and juicy | tough and dry
seasoned just right | too salty
a warm welcome | we felt unwelcome
it was a pleasant surprise | it was average at best
they had everything we needed | there should be more of them
the instructions were clear | it would help to have clearer instructions
the location is convenient | it is hard to get to
a wonderful story | a dull story
"""


def tone_direction(embed: Callable[[list[str]], Array]) -> Array | None:
    """With an offset as its last number. None if the encoder cannot tell praise from complaint."""
    examples = unit(embed([text for line in _PAIRS.strip().splitlines() for text in line.split(" | ")]))
    differences = (examples[::2] - examples[1::2]).astype(np.float64)
    mean = differences.mean(axis=0)
    if np.mean(np.sum(differences * (mean - differences / len(differences)), axis=1) > 1e-9) < _LEAST_RIGHT:
        return None
    direction = 2 * mean / (mean @ mean)
    return np.append(direction, -examples.mean(axis=0) @ direction)


def tones_of(embeddings: Array, direction: Array) -> Array:
    """Plain praise is at about 1, and a plain complaint at -1."""
    return np.asarray(unit(embeddings.astype(np.float64)) @ direction[:-1] + direction[-1])
