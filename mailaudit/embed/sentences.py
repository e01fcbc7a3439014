"""A pretrained multilingual sentence model. Only the model is downloaded; mail stays on the machine."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import islice
from typing import Any

import numpy as np

from mailaudit.config import Embedding
from mailaudit.embed.base import Documents, Shape
from mailaudit.embed.nearest import unit_rows
from mailaudit.embed.vocabulary import commonest_columns
from mailaudit.errors import UsageError

# The library takes seconds to import, and is not needed while nothing is new.
if find_spec("sentence_transformers") is None:
    raise ImportError("sentence_transformers")

MAX_TERMS = 10_000
# The model reads 128 tokens.
CHARS = 1000
AT_ONCE = 2048


@dataclass(frozen=True)
class Sentences:
    columns: np.ndarray
    centre: np.ndarray  # what all of this mail has in common, which says nothing about its folder
    model: str

    @classmethod
    def fit(cls, documents: Documents, shape: Shape, settings: Embedding) -> tuple["Sentences", np.ndarray]:
        vectors = encode(settings.model, documents.texts())
        fitted = cls(commonest_columns(documents.weights, MAX_TERMS), vectors.mean(axis=0), settings.model)
        return fitted, fitted._centred(vectors)

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], settings: Embedding) -> "Sentences":
        return cls(arrays["columns"], arrays["centre"], settings.model)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"columns": self.columns, "centre": self.centre}

    def embed(self, documents: Documents) -> np.ndarray:
        return self._centred(encode(self.model, documents.texts()))

    def term_vectors(self, terms: Sequence[str]) -> np.ndarray:
        return self._centred(encode(self.model, (terms[column] for column in self.columns)))

    def _centred(self, vectors: np.ndarray) -> np.ndarray:
        return unit_rows(vectors - self.centre) * vectors.any(axis=1, keepdims=True)


def encode(model: str, texts: Iterable[str]) -> np.ndarray:
    parts, remaining = [], (" ".join(text[:CHARS].split()) for text in texts)
    while batch := list(islice(remaining, AT_ONCE)):
        vectors = _load(model).encode(batch, normalize_embeddings=True, show_progress_bar=False)
        parts.append(vectors * np.array([bool(text) for text in batch])[:, None])
    return np.vstack(parts, dtype=np.float32)


@cache
def _load(model: str) -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from sentence_transformers import SentenceTransformer  # noqa: PLC0415 (an extra)

    # Once it is here, the hub is not asked again.
    with suppress(OSError, ValueError):
        return SentenceTransformer(model, device="cpu", local_files_only=True)
    try:
        return SentenceTransformer(model, device="cpu")
    except (OSError, ValueError) as error:
        raise UsageError(
            f"Cannot load the model {model} ({type(error).__name__}). Check your network, "
            "or set embedding.model to a folder that holds it."
        ) from None
