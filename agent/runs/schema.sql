-- The tick log. docs/logs.md explains each column, and what is inside a block.
-- `aside` is 0 for the run itself. A resume gives the next number to the rows that came after the
-- last checkpoint.

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    started REAL NOT NULL,
    first_tick INTEGER NOT NULL,
    ending TEXT
);

CREATE TABLE nodes (
    id INTEGER PRIMARY KEY,
    tree TEXT NOT NULL,
    path TEXT NOT NULL,
    kind TEXT NOT NULL,
    parent INTEGER REFERENCES nodes
);

CREATE TABLE trials (
    id INTEGER PRIMARY KEY,
    number INTEGER NOT NULL,
    stage TEXT NOT NULL,
    probe INTEGER NOT NULL,
    first_tick INTEGER NOT NULL,
    last_tick INTEGER,
    success INTEGER,
    reason TEXT,
    measures TEXT,
    referee TEXT,
    aside INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    tick INTEGER NOT NULL,
    kind TEXT NOT NULL,
    details TEXT NOT NULL,
    aside INTEGER NOT NULL DEFAULT 0,
    payload BLOB
);

CREATE TABLE executions (
    id INTEGER PRIMARY KEY,
    tree TEXT NOT NULL,
    trial INTEGER REFERENCES trials,
    joints TEXT NOT NULL,
    aside INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE blocks (
    id INTEGER PRIMARY KEY,
    execution INTEGER NOT NULL REFERENCES executions,
    first_tick INTEGER NOT NULL,
    last_tick INTEGER NOT NULL,
    last_failure INTEGER,
    last_root_failure INTEGER,
    wall_us INTEGER NOT NULL,
    slowest_us INTEGER NOT NULL,
    overruns INTEGER NOT NULL,
    aside INTEGER NOT NULL DEFAULT 0,
    touched BLOB NOT NULL,
    timing BLOB NOT NULL,
    opening BLOB NOT NULL,
    changes BLOB NOT NULL,
    motion BLOB NOT NULL
);
CREATE INDEX blocks_by_tick ON blocks (last_tick);

CREATE TABLE node_times (
    execution INTEGER NOT NULL REFERENCES executions,
    node INTEGER NOT NULL REFERENCES nodes,
    running_ticks INTEGER NOT NULL,
    busy_us INTEGER NOT NULL,
    PRIMARY KEY (execution, node)
) WITHOUT ROWID;

CREATE TABLE failures (
    execution INTEGER NOT NULL REFERENCES executions,
    node INTEGER NOT NULL REFERENCES nodes,
    pattern TEXT NOT NULL,
    count INTEGER NOT NULL,
    last_tick INTEGER NOT NULL,
    last_reason TEXT NOT NULL,
    PRIMARY KEY (execution, node, pattern)
) WITHOUT ROWID;

CREATE TABLE frames (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tick INTEGER NOT NULL,
    failure_tick INTEGER NOT NULL,
    aside INTEGER NOT NULL DEFAULT 0,
    left_jpeg BLOB NOT NULL,
    right_jpeg BLOB NOT NULL
);

CREATE TABLE scenery (
    id INTEGER PRIMARY KEY,
    first_tick INTEGER NOT NULL,
    last_tick INTEGER NOT NULL,
    aside INTEGER NOT NULL DEFAULT 0,
    robot BLOB,
    setting BLOB NOT NULL,
    poses BLOB NOT NULL
);
CREATE INDEX scenery_by_tick ON scenery (first_tick);
