"""A fitted model, the edits that lie on top of it, and the `Results` that both come to."""
