"""Sentence-transformers models, run by torch or by a graph of our own on ONNX Runtime."""

import os

# Its official builds report their use to Microsoft, unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
