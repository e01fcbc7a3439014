"""A Maildir's keys, whatever its files are called. Stored locations hang on them."""

import os
import re
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from mailaudit.sources.local.formats import maildir

NAMES = st.lists(st.sampled_from(["1.a", "é", ".", ":", ";", "!", "2,", ":2,", ";2,", "S", "T", ",", " "]), min_size=1)


def plainly_split(name):
    flags = re.search(r"[:!;]2,\w*$", name)
    return (name[: flags.start()], flags[0]) if flags else (name, "")


@given(st.dictionaries(NAMES.map(lambda pieces: "".join(pieces[:8])), st.sampled_from(["new", "cur"]), max_size=8))
def test_each_live_file_is_found_under_what_stays_of_its_name(parts):
    with tempfile.TemporaryDirectory() as directory:
        expected = {}
        for name in sorted(parts.keys() - {".", ".."}):
            (file := Path(directory, parts[name], name)).parent.mkdir(exist_ok=True)
            file.touch()
            unique, flags = plainly_split(name)
            assert maildir.split_name(name) == (unique, flags)
            if unique and not name.startswith(".") and "T" not in flags:
                expected[os.fsencode(unique)] = str(file)
        assert list(maildir.files(Path(directory)).items()) == list(expected.items())
