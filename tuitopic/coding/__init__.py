"""Coding on top of any model: a codebook, several codes for a text, and learning from what a person coded."""
