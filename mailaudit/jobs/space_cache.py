"""A space's form on disk."""

import scipy.sparse as sp

from mailaudit.embed.lsa import Lsa
from mailaudit.embed.nearest import Neighbours
from mailaudit.embed.recipe import Recipe
from mailaudit.embed.vocabulary import Vocabulary
from mailaudit.index.forest import Forest
from mailaudit.index.space import Space
from mailaudit.store.account import AccountStore
from mailaudit.store.cache import Cache, Entry


def load_space(store: AccountStore, recipe: Recipe) -> Space | None:
    cached = Cache(store.caches / recipe.name).load()
    if cached is None or cached.facts["version"] != recipe.version:
        return None
    array = cached.array
    vocabulary, vectors = Vocabulary.from_array(array("terms")), array("vectors")
    return Space(
        vocabulary=vocabulary,
        idf=array("idf"),
        lsa=Lsa(array("columns"), array("axes"), array("strengths")),
        fitted=cached.facts["fitted"],
        numbers=array("numbers"),
        counts=sp.csr_array((array("counts"), array("indices"), array("ends")), shape=(len(vectors), len(vocabulary))),
        vectors=vectors,
        live=array("live"),
        lists=Neighbours(array("neighbours"), array("cosines")),
        forest=Forest.load(cached.files["forest"], vectors.shape[1]) if "forest" in cached.files else None,
    )


def save_space(store: AccountStore, recipe: Recipe, space: Space, *, refitted: bool) -> None:
    entries: dict[str, Entry] = {
        "terms": space.vocabulary.to_array(),
        "numbers": space.numbers,
        "counts": space.counts.data,
        "indices": space.counts.indices,
        "ends": space.counts.indptr,
        "vectors": space.vectors,
        "live": space.live,
        "neighbours": space.lists.rows,
        "cosines": space.lists.cosines,
    }
    if refitted:
        entries |= {"idf": space.idf, "columns": space.lsa.columns, "axes": space.lsa.axes}
        entries |= {"strengths": space.lsa.strengths} | ({"forest": space.forest.save} if space.forest else {})
    facts = {"version": recipe.version, "fitted": space.fitted}
    Cache(store.caches / recipe.name).save(facts, entries, keep_others=not refitted)
