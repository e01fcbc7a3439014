"""The embedders, by name. Each is imported only when it is wanted."""

from mailaudit.config import EmbedderName
from mailaudit.embed.base import EmbedderClass
from mailaudit.embed.lsa import Lsa
from mailaudit.errors import UsageError


def embedder_class(name: EmbedderName) -> EmbedderClass:
    try:
        if name == EmbedderName.JOSE:
            from mailaudit.embed.jose import Jose  # noqa: PLC0415 (an extra)

            return Jose
        if name == EmbedderName.MULTILINGUAL:
            from mailaudit.embed.sentences import Sentences  # noqa: PLC0415 (an extra)

            return Sentences
    except ImportError:
        raise UsageError(
            f"The {name} embedder is an extra. In mailaudit's directory, run: pip install '.[{name}]'"
        ) from None
    return Lsa
