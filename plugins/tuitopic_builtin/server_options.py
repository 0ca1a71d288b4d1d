"""Checks for the options of a plugin that calls a server."""

import os
import re
from urllib.parse import urlsplit

from pydantic import ConfigDict, field_validator

from tuitopic.api import Options, option

KEY_HELP = (
    "The environment variable that holds the API key. By default, OPENAI_API_KEY is used for OpenAI's own host, and "
    "other hosts get no key."
)
_AZURE_VERSION = re.compile(r"api-version=[\w.-]+")
_LONGEST_WORD = 15  # in a variable's name


class ServerOptions(Options):
    """A subclass declares `url` and `key_variable`."""

    model_config = ConfigDict(hide_input_in_errors=True)

    @field_validator("url", check_fields=False)
    @classmethod
    def _plain_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or "#" in url:
            raise ValueError("give an address that starts with https:// or http://.")
        if parts.username or parts.password or (parts.query and not _AZURE_VERSION.fullmatch(parts.query)):
            raise ValueError(
                "the address is stored with each run, so it may not contain a password, or any query except Azure's "
                "api-version. Put the key in an environment variable, and name that in key_variable."
            )
        return url

    @field_validator("key_variable", mode="before", check_fields=False)
    @classmethod
    def _a_name_and_not_a_key(cls, name: object) -> object:
        """It runs before the check of the type, whose message would repeat the value."""
        if not (isinstance(name, str) and (not name or _is_a_variables_name(name))):
            raise ValueError(
                'give the name of an environment variable, such as "MY_KEY", and not the key. This value looks like a '
                "key, so it is not shown or stored. If it is a name, set that variable first."
            )
        return name


class ChatServerOptions(ServerOptions):
    url: str = option(
        ..., 'The API\'s base URL, such as "http://localhost:11434/v1". Some of your texts are sent there.'
    )
    model: str = option(..., "The model's name on that server.")
    key_variable: str = option("", KEY_HELP)
    timeout: float = option(60.0, "How many seconds to wait for a reply.", minimum=0.1)


def _is_a_variables_name(name: str) -> bool:
    """Keys come in too many forms to list. But each mixes letter cases, or has a long unbroken run of characters."""
    is_like_a_name = (name.isupper() or name.islower()) and max(map(len, name.split("_"))) <= _LONGEST_WORD
    return name.isascii() and name.isidentifier() and (is_like_a_name or name in os.environ)
