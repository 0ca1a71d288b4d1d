"""Names a topic by its first terms."""

from tuitopic.api import Context, Namer, NamingTask, Options, TopicName


class Terms(Namer[Options]):
    def name(self, task: NamingTask, context: Context) -> list[TopicName]:
        # An empty name stands for the first terms, and follows them through edits.
        return [TopicName("") for _ in task.topics]
