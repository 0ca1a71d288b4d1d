"""The hooks that a plugin module may implement. Each returns descriptors."""

from collections.abc import Iterable

import pluggy

from tuitopic.api.plugins import (
    CleanerPlugin,
    CoderPlugin,
    EncoderPlugin,
    ExporterPlugin,
    MetricPlugin,
    ModelPlugin,
    NamerPlugin,
    ReaderPlugin,
    SelectorPlugin,
)

hookimpl = pluggy.HookimplMarker("tuitopic")
hookspec = pluggy.HookspecMarker("tuitopic")


@hookspec
def tuitopic_models() -> Iterable[ModelPlugin]:
    return ()


@hookspec
def tuitopic_encoders() -> Iterable[EncoderPlugin]:
    return ()


@hookspec
def tuitopic_selectors() -> Iterable[SelectorPlugin]:
    return ()


@hookspec
def tuitopic_metrics() -> Iterable[MetricPlugin]:
    return ()


@hookspec
def tuitopic_readers() -> Iterable[ReaderPlugin]:
    return ()


@hookspec
def tuitopic_exporters() -> Iterable[ExporterPlugin]:
    return ()


@hookspec
def tuitopic_namers() -> Iterable[NamerPlugin]:
    return ()


@hookspec
def tuitopic_cleaners() -> Iterable[CleanerPlugin]:
    return ()


@hookspec
def tuitopic_coders() -> Iterable[CoderPlugin]:
    return ()
