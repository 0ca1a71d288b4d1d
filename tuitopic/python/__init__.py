"""The front end for Python programs: `TopicModel`, and stored runs."""
