-- Format 1. docs/database.md describes each table and view.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- Commits that touch a tracked file, and merges. A parent always has a lower id than its child.
CREATE TABLE revisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    commit_id TEXT NOT NULL UNIQUE,
    subject TEXT NOT NULL,
    author TEXT NOT NULL,
    date TEXT NOT NULL,
    merge_request TEXT,
    release TEXT,
    version TEXT,              -- the VERSION file
    files TEXT NOT NULL,       -- JSON: blob ids by path
    problem TEXT,              -- why the table is unreadable here
    boundary INTEGER NOT NULL  -- a shallow clone ends here
);

CREATE TABLE parents (
    revision INTEGER NOT NULL REFERENCES revisions ON DELETE CASCADE,
    position INTEGER NOT NULL,
    parent INTEGER NOT NULL REFERENCES revisions ON DELETE CASCADE,
    PRIMARY KEY (revision, position)
) WITHOUT ROWID;
CREATE INDEX parents_by_parent ON parents (parent);

-- The branches and commits that were crawled.
CREATE TABLE tips (
    name TEXT PRIMARY KEY,
    commit_id TEXT NOT NULL,
    revision INTEGER NOT NULL REFERENCES revisions ON DELETE CASCADE
);

-- Each form that an entry has had.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    fields TEXT NOT NULL       -- JSON, as in `table --format json`
);
CREATE INDEX entries_by_name ON entries (name, kind);

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    revision INTEGER NOT NULL REFERENCES revisions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    type TEXT NOT NULL,
    confidence REAL,
    evidence TEXT              -- JSON list of sentences
);
CREATE INDEX events_by_revision ON events (revision);

CREATE TABLE event_names (
    event INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    side TEXT NOT NULL,        -- 'old' or 'new'
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    entry INTEGER REFERENCES entries,  -- null for what a `replace` points to
    PRIMARY KEY (event, side, kind, name)
) WITHOUT ROWID;
CREATE INDEX event_names_by_name ON event_names (name, kind);
CREATE INDEX event_names_by_entry ON event_names (entry);

-- Whole tables, from which replay starts.
CREATE TABLE checkpoints (
    revision INTEGER PRIMARY KEY REFERENCES revisions ON DELETE CASCADE,
    entries TEXT NOT NULL      -- JSON list of entry ids
);

-- Source text that has defined an entry. Finding it in a file gives the entry's line.
CREATE TABLE statements (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL UNIQUE
);
CREATE TABLE definitions (
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    statement INTEGER NOT NULL REFERENCES statements,
    PRIMARY KEY (name, kind, statement)
) WITHOUT ROWID;

CREATE VIEW history AS
SELECT events.id, date, release, commit_id, kind, type,
    (SELECT group_concat(name, ', ') FROM event_names WHERE event = events.id AND side = 'old') AS old,
    (SELECT group_concat(name, ', ') FROM event_names WHERE event = events.id AND side = 'new') AS new,
    confidence, subject, author, merge_request
FROM events JOIN revisions ON revisions.id = events.revision
ORDER BY events.id DESC;

CREATE VIEW lineage AS
SELECT date, release, commit_id, type, old.kind, old.name AS old, new.kind AS new_kind, new.name AS new,
    confidence, evidence
FROM events
JOIN revisions ON revisions.id = events.revision
JOIN event_names AS old ON old.event = events.id AND old.side = 'old'
JOIN event_names AS new ON new.event = events.id AND new.side = 'new'
WHERE type != 'change'
ORDER BY events.id DESC;

CREATE VIEW field_changes AS
SELECT date, release, commit_id, events.kind, new.name, now.key AS field, was.value AS old, now.value AS new
FROM events
JOIN revisions ON revisions.id = events.revision
JOIN event_names AS old ON old.event = events.id AND old.side = 'old'
JOIN event_names AS new ON new.event = events.id AND new.side = 'new'
JOIN json_each((SELECT fields FROM entries WHERE id = old.entry)) AS was
JOIN json_each((SELECT fields FROM entries WHERE id = new.entry)) AS now ON now.key = was.key
WHERE events.type IN ('change', 'rename') AND was.value IS NOT now.value
ORDER BY events.id DESC;

CREATE VIEW current_entries AS
SELECT kind, entries.name, fields
FROM tips
JOIN checkpoints USING (revision)
JOIN json_each(checkpoints.entries) AS member
JOIN entries ON entries.id = member.value
WHERE tips.name = 'HEAD'
ORDER BY kind, entries.name;

CREATE VIEW intrinsics AS
SELECT name,
    json_extract(fields, '$.srcs') AS srcs,
    json_extract(fields, '$.dest') AS dest,
    json_extract(fields, '$.bit_sizes') AS bit_sizes,
    json_extract(fields, '$.bit_size_src') AS bit_size_src,
    json_extract(fields, '$.indices') AS indices,
    json_extract(fields, '$.flags') AS flags,
    json_extract(fields, '$.divergence') AS divergence,
    json_extract(fields, '$.builder') AS builder,
    json_extract(fields, '$.doc') AS doc
FROM current_entries WHERE kind = 'intrinsic';

CREATE VIEW indices AS
SELECT name, json_extract(fields, '$.c_type') AS c_type, json_extract(fields, '$.doc') AS doc
FROM current_entries WHERE kind = 'index';

CREATE VIEW opcodes AS
SELECT name,
    json_extract(fields, '$.output_size') AS output_size,
    json_extract(fields, '$.output_type') AS output_type,
    json_extract(fields, '$.input_sizes') AS input_sizes,
    json_extract(fields, '$.input_types') AS input_types,
    json_extract(fields, '$.properties') AS properties,
    json_extract(fields, '$.const_expr') AS const_expr,
    json_extract(fields, '$.doc') AS doc
FROM current_entries WHERE kind = 'opcode';

-- The index behind `uses --history`. It is empty until that is first asked for.
CREATE TABLE use_commits (
    id INTEGER PRIMARY KEY,
    commit_id TEXT NOT NULL,
    subject TEXT NOT NULL,
    author TEXT NOT NULL,
    date TEXT NOT NULL,
    merge_request TEXT
);
CREATE TABLE use_changes (
    word TEXT NOT NULL,        -- as code spells it, such as nir_op_iadd
    evidence TEXT NOT NULL,
    use_commit INTEGER NOT NULL,
    component TEXT NOT NULL,
    gained INTEGER NOT NULL,
    moved INTEGER NOT NULL,    -- only because a file moved
    PRIMARY KEY (word, evidence, use_commit, component)
) WITHOUT ROWID;
CREATE TABLE use_counts (
    word TEXT NOT NULL,
    evidence TEXT NOT NULL,
    component TEXT NOT NULL,
    files INTEGER NOT NULL,
    PRIMARY KEY (word, evidence, component)
) WITHOUT ROWID;
