"""Seeded mutations of real messages through the reader; then two monsters through `sync`, under caps.

python tests/benchmarks/mutations.py CORPORA [COUNT]
"""

import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from corpora import folders_of, write
from mailaudit.embed.phrases import Phrasebook
from mailaudit.embed.recipe import MAIL
from mailaudit.mail.reader import read_message

HANG_SECONDS = 5
MEMORY_CAP, TIME_CAP = 1 << 30, 20
SNIPPETS = [
    b"\0",
    b"\xff\xfe",
    b"\r",
    b"\n\n",
    b"=?",
    b"=?utf-7?B?+2D0-?=",
    b"--",
    b";",
    b"*0*=",
    b'"',
    b"(",
    b"<",
    b"<div>",
    b"=",
]


def mutate(rng, raw, others):
    for _ in range(rng.randint(1, 6)):
        # Half of the damage goes to the headers.
        at = rng.randrange(len(raw[: rng.choice([1500, None])]) + 1)
        other, span = rng.choice(others), rng.randint(1, 200)
        inserted = rng.choice(
            [b"", rng.randbytes(4), rng.choice(SNIPPETS) * rng.choice([1, 1, 300]), other[at : at + span]]
        )
        raw = raw[:at] + inserted + (b"" if rng.random() < 0.05 else raw[at + rng.choice([0, 1, span]) :])
    return raw


def fuzz(corpora, count):
    pools = [
        [raw for raws in folders_of(corpora, name).values() for raw in raws if raw[:1] != b"{"]
        for name in ("mime-stalwart", "spamassassin-ham")
    ]
    rng, book, slowest, in_part = random.Random(0), Phrasebook({}), 0, 0
    for number in range(count):
        raw = mutate(rng, rng.choice(pools[number % 2]), pools[0])
        signal.alarm(HANG_SECONDS)
        began = time.process_time()
        message = read_message(raw)
        slowest, in_part = max(slowest, time.process_time() - began), in_part + bool(message.problem)
        # All that is read must be storable.
        envelope = message.envelope
        " ".join(
            [*MAIL.terms(message, book), message.text, envelope.author, envelope.message_id, *envelope.references]
        ).encode()
    signal.alarm(0)
    print(f"{count:,} mutations: no exception; {in_part} read only in part; the slowest took {slowest:.2f} s")


def monsters():
    nested = b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (level, level) for level in range(5000))
    for name, rest in {"100 MB": b"\n" + (b"word " * 15 + b"\n") * 1_400_000, "5,000 deep": nested}.items():
        with tempfile.TemporaryDirectory() as directory:
            write(Path(directory, "mail"), {"A": [b"Subject: large\n" + rest]})
            call = [
                sys.executable,
                "-m",
                "mailaudit",
                "sync",
                "--mailbox",
                f"{directory}/mail",
                "--state",
                f"{directory}/state",
            ]
            began = time.perf_counter()
            subprocess.run(
                call,
                check=True,
                timeout=TIME_CAP,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP,) * 2),
            )
            print(f"{name}: {time.perf_counter() - began:.1f} s, under a cap of {MEMORY_CAP >> 20} MB")


if __name__ == "__main__":
    fuzz(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 100_000)
    monsters()
