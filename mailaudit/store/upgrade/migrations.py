"""The schema. Migration n takes a database from format n - 1 to n; released ones never change."""

from mailaudit.store.upgrade.notes import convert_notes
from mailaudit.store.upgrade.texts import move_texts_into_blocks
from mailaudit.store.upgrade.words import fill_the_index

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
    """
    ALTER TABLE folders ADD COLUMN mark TEXT NOT NULL DEFAULT '';  -- these three as in FolderStatus
    ALTER TABLE folders ADD COLUMN mailbox_id TEXT NOT NULL DEFAULT '';
    ALTER TABLE folders ADD COLUMN uidnext INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE folders ADD COLUMN born REAL NOT NULL DEFAULT 0;  -- 0 if it was there at the first sync
    ALTER TABLE folders ADD COLUMN vanished REAL NOT NULL DEFAULT 0;
    -- How much mail vanished with it. 0 once it is known where that went.
    ALTER TABLE folders ADD COLUMN lost INTEGER NOT NULL DEFAULT 0;
    UPDATE folders SET mark = uidvalidity WHERE uidvalidity;
    UPDATE folders
        SET (lost, vanished) = (SELECT count(*), coalesce(min(at), 0) FROM departures WHERE folder = folders.id)
        WHERE NOT present AND successor IS NULL;
    -- Format 3 could take a folder that was missing from one listing for merged, and then for a new one.
    UPDATE folders SET successor = again.id FROM folders AS again
        WHERE again.present AND NOT folders.present AND folders.uidvalidity
        AND (again.account, again.name, again.uidvalidity) = (folders.account, folders.name, folders.uidvalidity);

    -- Ids are never reused, because the model remembers how far it has read.
    CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
        batch INTEGER NOT NULL,
        at REAL NOT NULL,
        actor TEXT NOT NULL,
        kind TEXT NOT NULL,
        fingerprint TEXT NOT NULL DEFAULT '',
        source INTEGER,
        target INTEGER,
        detail TEXT NOT NULL DEFAULT '{}',  -- JSON
        undoes INTEGER,
        state TEXT NOT NULL DEFAULT 'done'
    );
    CREATE INDEX events_by_batch ON events (account, batch);
    CREATE INDEX events_by_message ON events (fingerprint);
    -- Moves that were sent to the mailbox, for as long as their outcome is not known.
    CREATE TABLE transfers (
        event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
        uidvalidity INTEGER NOT NULL,
        key NOT NULL,
        in_source INTEGER NOT NULL,  -- how many copies of the message each folder held before
        in_target INTEGER NOT NULL,
        copy_only INTEGER NOT NULL,
        refusal TEXT NOT NULL DEFAULT '',
        reported INTEGER NOT NULL DEFAULT 0  -- whether `undo` has told the user about it
    );
    INSERT INTO events (id, account, batch, at, actor, kind, fingerprint, source, target, detail, undoes, state)
        SELECT id, account, batch, at, 'mailaudit', iif(undoes, 'put_back', 'moved'), fingerprint, source, target,
            iif(was_in_target, '{"was_in_target": true}', '{}'), undoes,
            iif(id IN (SELECT undoes FROM journal WHERE undoes AND state = 'done'), 'undone', state)
        FROM journal;
    INSERT INTO transfers (event, uidvalidity, key, in_source, in_target, copy_only)
        SELECT id, uidvalidity, uid, 1, max(was_in_target, (
            SELECT count(*) FROM locations JOIN messages ON messages.id = message
            WHERE folder = journal.target AND messages.fingerprint = journal.fingerprint AND key < target_uidnext
        )), copy_only FROM journal WHERE state = 'begun';
    -- Refilings also held mailaudit's own moves.
    INSERT INTO events (account, batch, at, actor, kind, fingerprint, source, target)
        SELECT account,
            (SELECT coalesce(max(batch), 0) FROM journal WHERE journal.account = messages.account)
                + dense_rank() OVER (PARTITION BY account ORDER BY at, source, target),
            at, 'owner', 'moved', fingerprint, source, target
        FROM refilings JOIN messages ON id = message
        WHERE NOT EXISTS (
            SELECT 1 FROM events WHERE state != 'failed'
            AND events.fingerprint = messages.fingerprint
            AND (events.source, events.target) = (refilings.source, refilings.target)
        )
        ORDER BY at;
    ALTER TABLE accounts ADD COLUMN batches INTEGER NOT NULL DEFAULT 0;
    UPDATE accounts SET batches = (SELECT coalesce(max(batch), 0) FROM events WHERE account = accounts.id);
    DROP TABLE journal;
    DROP TABLE refilings;

    -- Both wait for their other half, with which they are a move. event: what they have been recorded as meanwhile.
    ALTER TABLE departures ADD COLUMN event INTEGER;
    UPDATE departures SET event = 0 WHERE folder IN (SELECT id FROM folders WHERE present);
    CREATE TABLE arrivals (
        message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
        folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
        at REAL NOT NULL,
        is_new INTEGER NOT NULL,  -- to the account
        event INTEGER,
        PRIMARY KEY (message, folder)
    ) WITHOUT ROWID;
    -- Moves that the mail client is about to make for the add-on.
    CREATE TABLE announcements (
        account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
        target TEXT NOT NULL,  -- a path, since the folder may be too new to have an id
        message_id TEXT NOT NULL,
        batch INTEGER NOT NULL,
        at REAL NOT NULL
    );
    -- Mail whose sure folder was handed to a filter: if it turns up there, that was mailaudit's own doing.
    CREATE TABLE referrals (
        account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
        message_id TEXT NOT NULL,
        target TEXT NOT NULL,
        at REAL NOT NULL,
        PRIMARY KEY (account, message_id, target)
    ) WITHOUT ROWID;
    -- Where the user was last told that a message belongs.
    CREATE TABLE offers (
        message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
        source INTEGER NOT NULL,
        target INTEGER NOT NULL
    );
    CREATE INDEX messages_by_message_id ON messages (message_id);
    CREATE INDEX messages_by_origin ON messages (iif(list_id = '', sender, list_id), sent);
    -- For the messages of a mishap, which outlast audits: its cause, and when a sync saw it happen.
    ALTER TABLE findings ADD COLUMN cause TEXT;
    ALTER TABLE findings ADD COLUMN happened REAL;
    CREATE INDEX findings_in_mishaps ON findings (message) WHERE cause IS NOT NULL;
    -- The trash or junk folder. Only the mail that seems to have been misdelivered there has locations.
    ALTER TABLE folders ADD COLUMN is_bin INTEGER NOT NULL DEFAULT 0;
    -- Whether a keep comes from a move, and so goes when the move is undone.
    ALTER TABLE keeps ADD COLUMN implied INTEGER NOT NULL DEFAULT 0;
    UPDATE keeps SET implied = 1 WHERE kind = 'message' AND subject IN (
        SELECT fingerprint FROM findings JOIN messages ON id = message WHERE outcome = 'accepted'
    );
    """,
    """
    ALTER TABLE messages ADD COLUMN writer TEXT NOT NULL DEFAULT '';
    ALTER TABLE accounts ADD COLUMN reading INTEGER NOT NULL DEFAULT 0;  -- as in Messages.reading
    -- What an older reader stored. tries is NULL until it is known that the message has to be fetched again.
    CREATE TABLE rereads (
        message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
        account INTEGER NOT NULL,
        tries INTEGER
    );
    INSERT INTO rereads SELECT id, account, NULL FROM messages;
    -- From now on texts are stored here. Those in the table texts stay there.
    CREATE TABLE text_blocks (
        id INTEGER PRIMARY KEY,
        zstd BLOB NOT NULL  -- several texts in UTF-8, end to end
    );
    CREATE TABLE text_places (
        message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
        block INTEGER NOT NULL,
        start INTEGER NOT NULL,
        size INTEGER NOT NULL
    );
    CREATE INDEX text_places_by_block ON text_places (block);
    -- Blocks that still hold a deleted text.
    CREATE TABLE stale_blocks (block INTEGER PRIMARY KEY);
    CREATE TRIGGER text_deleted AFTER DELETE ON text_places
        WHEN NOT EXISTS (SELECT 1 FROM stale_blocks WHERE block = old.block)
        BEGIN INSERT INTO stale_blocks VALUES (old.block); END;
    """,
    """
    -- The server and user, or the path. NULL until an account of an older format has been opened under its name.
    ALTER TABLE accounts ADD COLUMN source TEXT;
    ALTER TABLE folders RENAME COLUMN is_bin TO is_trash;
    -- Duplicates come and go together.
    ALTER TABLE arrivals ADD COLUMN copies INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE departures ADD COLUMN copies INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE arrivals ADD COLUMN received REAL;  -- by the server, or the file's time
    ALTER TABLE messages ADD COLUMN utc_offset INTEGER;  -- of the Date header, in seconds
    ALTER TABLE messages ADD COLUMN delivered_to TEXT NOT NULL DEFAULT '';  -- one a line
    ALTER TABLE messages ADD COLUMN reply_to TEXT NOT NULL DEFAULT '';
    -- Messages whose headers have to be fetched again, for these three, the writer, and addresses with stray dots.
    CREATE TABLE header_rereads (
        message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
        account INTEGER NOT NULL,
        tries INTEGER NOT NULL,
        sent REAL  -- the newest come first
    );
    INSERT INTO header_rereads SELECT id, account, 0, sent FROM messages;
    -- Digests quote other mail, so their texts are no longer stored.
    CREATE TEMP TABLE digests AS SELECT id FROM messages
        WHERE instr(subject, 'mailaudit-sha256-') OR instr(message_id || ancestors, 'digest.mailaudit.invalid');
    DELETE FROM text_places WHERE message IN digests;
    DELETE FROM rereads WHERE message IN digests;
    INSERT OR REPLACE INTO texts SELECT id, x'789c030000000001' FROM digests;
    DROP TABLE digests;

    -- The facts are JSON, as in mailaudit.plans.plan. A number is never given twice, since users type it.
    CREATE TABLE plans (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
        facts TEXT NOT NULL
    );
    CREATE TABLE plan_groups (
        plan INTEGER NOT NULL REFERENCES plans ON DELETE CASCADE,
        number INTEGER NOT NULL,
        facts TEXT NOT NULL,
        PRIMARY KEY (plan, number)
    ) WITHOUT ROWID;
    CREATE TABLE plan_entries (
        plan INTEGER NOT NULL,
        number INTEGER NOT NULL,
        place INTEGER NOT NULL,
        message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
        facts TEXT NOT NULL,
        PRIMARY KEY (plan, number, place),
        FOREIGN KEY (plan, number) REFERENCES plan_groups ON DELETE CASCADE
    ) WITHOUT ROWID;
    CREATE INDEX plan_entries_by_message ON plan_entries (message);

    CREATE TEMP TABLE outlines AS SELECT account, substr(name, length('outline to ') + 1) AS kind, json FROM notes
        WHERE name IN ('outline to organise', 'outline to split')
        AND iif(json_valid(json), json_type(json, '$.proposals') = 'array', 0);
    INSERT INTO plans SELECT rowid, account, json_object(
        'kind', kind, 'made', json_extract(json, '$.made'), 'sources', json_extract(json, '$.folders'),
        'messages', json_extract(json, '$.messages'), 'edited', json_extract(json, '$.edited'),
        'creates', 1, 'settled', 1, 'by_a_job', 1
    ) FROM outlines;
    INSERT INTO plan_groups SELECT outlines.rowid, json_extract(value, '$.number'), json_object(
        'name', json_extract(value, '$.name'), 'target', json_extract(value, '$.folder'),
        'why', json_extract(value, '$.why')
    ) FROM outlines, json_each(outlines.json, '$.proposals');
    INSERT INTO plan_entries
        SELECT outlines.rowid, json_extract(proposal.value, '$.number'), member.key, messages.id, json_object(
            'source', json_extract(member.value, '$[1]'),
            'ticked', json(iif(json_extract(member.value, '$[2]'), 'true', 'false'))
        ) FROM outlines, json_each(outlines.json, '$.proposals') AS proposal,
            json_each(proposal.value, '$.members') AS member
        CROSS JOIN messages
            ON (messages.account, fingerprint) = (outlines.account, json_extract(member.value, '$[0]'));
    DROP TABLE outlines;

    -- Known mail that has been seen in the trash or junk. It has a location there only if it is reported or moved.
    CREATE TABLE trashed (
        folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
        key NOT NULL,
        message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
        PRIMARY KEY (folder, key)
    ) WITHOUT ROWID;
    CREATE INDEX trashed_by_message ON trashed (message);
    ALTER TABLE findings ADD COLUMN expires REAL;  -- from when the provider may empty it from the trash
    -- Unanswered mishaps that no sync saw happen were often no accident. The next audit judges them again.
    DELETE FROM findings WHERE cause IN ('drag', 'filter') AND happened IS NULL AND outcome IS NULL;

    -- As in mailaudit.store.questions.
    CREATE TABLE questions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        message INTEGER NOT NULL UNIQUE REFERENCES messages ON DELETE CASCADE,
        folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
        reply TEXT,
        target INTEGER,
        name TEXT,
        at REAL NOT NULL
    );

    -- As in mailaudit.store.rules. A number is never given twice, since users type it.
    CREATE TABLE rules (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
        effect TEXT NOT NULL,
        folder INTEGER REFERENCES folders ON DELETE CASCADE,
        sender TEXT NOT NULL,
        recipient TEXT NOT NULL,
        list_id TEXT NOT NULL,
        subject TEXT NOT NULL,
        other INTEGER,
        at REAL NOT NULL,
        last_event INTEGER NOT NULL,
        dropped INTEGER NOT NULL
    );

    -- As in mailaudit.store.words. A row's number is its message's.
    CREATE VIRTUAL TABLE words USING fts5 (text, content = '', detail = none, columnsize = 0, tokenize = ascii);
    CREATE INDEX messages_by_date ON messages (account, sent);

    -- As in mailaudit.store.record.
    CREATE TABLE records (
        account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
        name TEXT NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (account, name)
    ) WITHOUT ROWID;
    """,
]

# By format: what SQL cannot do. It follows the script, in the same transaction.
CONVERSIONS = {6: [convert_notes, move_texts_into_blocks, fill_the_index]}
