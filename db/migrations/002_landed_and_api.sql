-- Format 2.

-- `landed` is the committer's date, and `date` stays the author's.
-- Format 1 did not record it, so its rows have the author's date until they are mined again.

ALTER TABLE revisions ADD COLUMN landed TEXT NOT NULL DEFAULT '';
UPDATE revisions SET landed = date;

-- JSON list of [path, message, names]: the files that cannot be read here, or with names, the declarations.
-- `problem` has the same in words.
ALTER TABLE revisions ADD COLUMN unreadable TEXT;
UPDATE revisions SET unreadable = json_array(
    json_array(substr(problem, 1, instr(problem, ': ') - 1), substr(problem, instr(problem, ': ') + 2), NULL),
    -- Format 1 kept nothing of such a revision, so the other table is unknown too.
    json_array('src/compiler/nir/nir_intrinsics.py', problem, NULL),
    json_array('src/compiler/nir/nir_opcodes.py', problem, NULL)
) WHERE problem IS NOT NULL;

-- Every query looks for these, and they are rare.
CREATE INDEX boundaries ON revisions (id) WHERE boundary;
CREATE INDEX unreadable_revisions ON revisions (id) WHERE unreadable IS NOT NULL;

ALTER TABLE use_commits ADD COLUMN landed TEXT NOT NULL DEFAULT '';
UPDATE use_commits SET landed = date;

DROP VIEW history;
CREATE VIEW history AS
SELECT events.id, date, release, commit_id, kind, type,
    (SELECT group_concat(name, ', ') FROM event_names WHERE event = events.id AND side = 'old') AS old,
    (SELECT group_concat(name, ', ') FROM event_names WHERE event = events.id AND side = 'new') AS new,
    confidence, subject, author, merge_request, landed
FROM events JOIN revisions ON revisions.id = events.revision
ORDER BY events.id DESC;

DROP VIEW lineage;
CREATE VIEW lineage AS
SELECT date, release, commit_id, type, old.kind, old.name AS old, new.kind AS new_kind, new.name AS new,
    confidence, evidence, landed
FROM events
JOIN revisions ON revisions.id = events.revision
JOIN event_names AS old ON old.event = events.id AND old.side = 'old'
JOIN event_names AS new ON new.event = events.id AND new.side = 'new'
WHERE type != 'change'
ORDER BY events.id DESC;

DROP VIEW field_changes;
CREATE VIEW field_changes AS
SELECT date, release, commit_id, events.kind, new.name, now.key AS field, was.value AS old, now.value AS new, landed
FROM events
JOIN revisions ON revisions.id = events.revision
JOIN event_names AS old ON old.event = events.id AND old.side = 'old'
JOIN event_names AS new ON new.event = events.id AND new.side = 'new'
JOIN json_each((SELECT fields FROM entries WHERE id = old.entry)) AS was
JOIN json_each((SELECT fields FROM entries WHERE id = new.entry)) AS now ON now.key = was.key
WHERE events.type IN ('change', 'rename') AND was.value IS NOT now.value
ORDER BY events.id DESC;

-- The C API. It is empty until that has been mined.
CREATE VIEW declarations AS
SELECT kind, name,
    json_extract(fields, '$.header') AS header,
    coalesce(json_extract(fields, '$.returns'), json_extract(fields, '$.type'), json_extract(fields, '$.enum')) AS type,
    json_extract(fields, '$.parameters') AS parameters,
    json_extract(fields, '$.variadic') AS variadic,
    json_extract(fields, '$.doc') AS doc
FROM current_entries WHERE kind IN ('function', 'macro', 'type', 'field', 'constant');

-- How to rewrite the users of a name that a revision broke. Rows are added when `show` or `port` asks.
CREATE TABLE rewrites (
    revision INTEGER NOT NULL REFERENCES revisions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    position INTEGER NOT NULL, -- the first rule that fits applies
    learner INTEGER NOT NULL,  -- rows of another version are learned again
    rule TEXT,                 -- NULL: there is none
    basis TEXT,
    agreeing INTEGER NOT NULL,
    example_commit TEXT,
    example_path TEXT,
    example_before TEXT,
    example_after TEXT,
    PRIMARY KEY (revision, kind, name, position)
) WITHOUT ROWID;
