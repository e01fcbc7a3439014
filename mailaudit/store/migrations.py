"""The schema. Migration n takes a database from format n - 1 to n; released ones never change."""

MIGRATIONS = [
    """
    CREATE TABLE accounts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE
    );
    -- A folder that has left the server keeps its row, because answers refer to it.
    CREATE TABLE folders (
        id INTEGER PRIMARY KEY,
        account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
        name BLOB NOT NULL,
        path TEXT NOT NULL,
        special_use TEXT NOT NULL,
        present INTEGER NOT NULL DEFAULT 1,
        successor INTEGER,  -- the folder that it was renamed to or merged into
        uidvalidity INTEGER NOT NULL DEFAULT 0,
        token TEXT NOT NULL DEFAULT ''  -- the source's mark of the last complete listing
    );
    CREATE UNIQUE INDEX folders_by_name ON folders (account, name) WHERE present;
    -- Ids are never reused, because caches refer to them.
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
        fingerprint TEXT NOT NULL,
        message_id TEXT NOT NULL,
        subject TEXT NOT NULL,
        sender TEXT NOT NULL,
        sender_name TEXT NOT NULL,
        recipients TEXT NOT NULL,  -- one a line, as are ancestors and attachments
        sent REAL,
        ancestors TEXT NOT NULL,
        list_id TEXT NOT NULL,
        attachments TEXT NOT NULL,
        text_hash INTEGER NOT NULL,
        UNIQUE (account, fingerprint)
    );
    CREATE TABLE texts (
        message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
        zlib_utf8 BLOB NOT NULL
    );
    CREATE TABLE hints (
        message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
        hint BLOB NOT NULL,
        PRIMARY KEY (message, hint)
    ) WITHOUT ROWID;
    CREATE INDEX hints_by_value ON hints (hint);
    CREATE TABLE locations (
        folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
        key NOT NULL,  -- a UID under the folder's uidvalidity, or a local name
        message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
        PRIMARY KEY (folder, key)
    ) WITHOUT ROWID;
    CREATE INDEX locations_by_message ON locations (message);
    -- Messages that left a folder and have not yet been seen elsewhere.
    CREATE TABLE departures (
        message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
        folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
        at REAL NOT NULL,
        PRIMARY KEY (message, folder)
    ) WITHOUT ROWID;
    -- Moves between two folders that a sync has seen, whoever made them.
    CREATE TABLE refilings (
        message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
        source INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
        target INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
        at REAL NOT NULL,
        PRIMARY KEY (message, source, target)
    ) WITHOUT ROWID;
    """,
    """
    -- "It is fine there". These outlive the messages that they are about.
    CREATE TABLE keeps (
        folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
        kind TEXT NOT NULL,  -- message, sender or pair
        subject NOT NULL,  -- a fingerprint, an address, or the other folder's id
        at REAL NOT NULL,
        PRIMARY KEY (folder, kind, subject)
    ) WITHOUT ROWID;
    -- Everything that was ever reported, and what became of it.
    CREATE TABLE findings (
        message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
        folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
        current INTEGER NOT NULL,  -- whether the last audit reported it
        lead TEXT NOT NULL,
        suggested INTEGER,
        misfile_score REAL NOT NULL,
        stray_score REAL NOT NULL,
        reason TEXT NOT NULL,  -- JSON
        digested INTEGER NOT NULL DEFAULT 0,
        outcome TEXT,  -- accepted or rejected
        answered_at REAL,
        PRIMARY KEY (message, folder)
    );
    -- Written before each move on the server.
    CREATE TABLE journal (
        id INTEGER PRIMARY KEY,
        account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
        batch INTEGER NOT NULL,
        at REAL NOT NULL,
        fingerprint TEXT NOT NULL,
        source INTEGER NOT NULL,
        uidvalidity INTEGER NOT NULL,
        uid INTEGER NOT NULL,
        target INTEGER NOT NULL,
        target_uidvalidity INTEGER NOT NULL,
        target_uidnext INTEGER NOT NULL,  -- the moved message gets this UID or a higher one
        was_in_target INTEGER NOT NULL,
        copy_only INTEGER NOT NULL,
        undoes INTEGER,
        state TEXT NOT NULL  -- begun, done or failed
    );
    CREATE TABLE notes (
        account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
        name TEXT NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (account, name)
    ) WITHOUT ROWID;
    """,
    """
    CREATE TABLE tokens (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        hash BLOB NOT NULL UNIQUE,
        created REAL NOT NULL,
        expires REAL
    );
    """,
]
