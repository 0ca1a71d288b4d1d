"""A quick look at a scheduler, before any run is made for it."""

import importlib.util
import ipaddress
import socket
from urllib.parse import urlsplit

from tuitopic.api import InputError

CONNECT_SECONDS = 10
_HOW = 'The page "Run on a cluster" of the manual has the steps.'


def unreachable(address: str, cause: str) -> InputError:
    same = " with the same certificate as this machine" if address.startswith("tls:") else ""
    return InputError(
        f"compute.scheduler: cannot reach a Dask scheduler at {address} ({cause}). Check that it is running{same}, "
        'or fit on this machine with --set compute.scheduler="".'
    )


def require_scheduler(address: str) -> None:
    if importlib.util.find_spec("distributed") is None:
        raise InputError("compute.scheduler needs Dask. Install it with: pip install distributed")
    parts = urlsplit(address)
    if parts.scheme == "tls":
        _require_certificate()
    elif not _is_loopback(parts.hostname or ""):
        raise InputError(
            f"compute.scheduler: {address} has no authentication, so anyone on the network could read your texts, and "
            f"run code on the workers and on this machine. Start the cluster with TLS, and give its tls:// "
            f"address. {_HOW}"
        )
    try:
        socket.create_connection((parts.hostname, parts.port or 0), CONNECT_SECONDS).close()
    except OSError as error:
        raise unreachable(address, error.strerror or str(error)) from None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _require_certificate() -> None:
    """With one, Dask has each side prove itself to the other."""
    from distributed.security import Security

    try:
        context = Security().get_connection_args("client")["ssl_context"]
    except OSError as error:
        raise InputError(
            f"compute.scheduler: cannot load the certificate or key in Dask's configuration ({error.strerror}). "
            f"Check the files under distributed.comm.tls. {_HOW}"
        ) from None
    if context is None:
        raise InputError(
            "compute.scheduler: a tls:// address needs the cluster's certificate and key. Name them in Dask's "
            f"configuration, under distributed.comm.tls. {_HOW}"
        )
