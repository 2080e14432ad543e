CREATE SCHEMA IF NOT EXISTS tacet;

CREATE TABLE tacet.format (version integer NOT NULL, key_check bytea NOT NULL);
CREATE TABLE tacet.done (step text PRIMARY KEY);

-- Whoever changes messages holds this one row's lock until it commits. So places
-- become visible in order, and the rules below never race.
CREATE TABLE tacet.head (
	seq           bigint NOT NULL DEFAULT 0,
	published     bigint NOT NULL DEFAULT 0,
	messages      bigint NOT NULL DEFAULT 0,
	bytes         bigint NOT NULL DEFAULT 0,
	held_messages bigint NOT NULL DEFAULT 0,
	held_bytes    bigint NOT NULL DEFAULT 0,
	next_due      bigint NOT NULL DEFAULT 0
);
INSERT INTO tacet.head DEFAULT VALUES;

-- The database cannot work out an ID. Where it needs the one of a place, it writes
-- # and that place.
CREATE TABLE tacet.messages (
	seq     bigint PRIMARY KEY,
	time    bigint NOT NULL,
	expires bigint NOT NULL,
	label   bigint NOT NULL,
	cost    bigint NOT NULL,
	holder  bigint, -- set while a push is held; 0 if nobody answers for it
	push    boolean NOT NULL,
	tag     bytea NOT NULL,
	id      text, -- only if it is not the one that seq gives
	sealed  bytea NOT NULL
);
CREATE INDEX ON tacet.messages (tag, seq);
CREATE INDEX ON tacet.messages (label) WHERE label <> 0;
CREATE INDEX ON tacet.messages (expires);

-- Messages that are not stored, or no longer, on their way to the other nodes.
CREATE UNLOGGED TABLE tacet.passing (
	seq     bigint PRIMARY KEY,
	time    bigint NOT NULL,
	expires bigint NOT NULL,
	push    boolean NOT NULL,
	tag     bytea NOT NULL,
	id      text,
	sealed  bytea NOT NULL,
	until   timestamptz NOT NULL DEFAULT clock_timestamp() + interval '10 seconds'
);

CREATE TABLE tacet.aliases (id text PRIMARY KEY, seq bigint NOT NULL);
CREATE INDEX ON tacet.aliases (seq);

-- Each change takes a place, so that nodes learn of it as they do of messages.
CREATE TABLE tacet.endpoints (tag bytea PRIMARY KEY, last_read bigint NOT NULL, seq bigint NOT NULL);
CREATE INDEX ON tacet.endpoints (seq);
CREATE INDEX ON tacet.endpoints (last_read);

CREATE TABLE tacet.scheduled (
	id       text PRIMARY KEY,
	arrival  bigint GENERATED ALWAYS AS IDENTITY,
	due      bigint NOT NULL,
	sequence bigint NOT NULL,
	cost     bigint NOT NULL,
	tag      bytea NOT NULL,
	sealed   bytea NOT NULL
);
CREATE INDEX ON tacet.scheduled (due, arrival);
CREATE INDEX ON tacet.scheduled (tag, due, id);
CREATE INDEX ON tacet.scheduled (tag, sequence);

CREATE TABLE tacet.holders (holder bigint PRIMARY KEY, bytes bigint NOT NULL);

-- What became of each node's latest batch, in case the answer was lost.
CREATE TABLE tacet.receipts (node bigint PRIMARY KEY, batch bigint NOT NULL, outcomes bigint[] NOT NULL, day date NOT NULL);

-- Revisions are to records what places are to messages. Removals up to the horizon
-- have left no trace.
CREATE TABLE tacet.revision (latest bigint NOT NULL, horizon bigint NOT NULL);
INSERT INTO tacet.revision VALUES (1, 1);

CREATE TABLE tacet.records (
	kind     text,
	key      bytea,
	parent   bytea, -- the key of a record with which this one is removed
	revision bigint NOT NULL,
	sealed   bytea,
	removed  date, -- set in place of sealed, until every node has had time to see it
	PRIMARY KEY (key, kind)
);
CREATE INDEX ON tacet.records (kind, revision);
CREATE INDEX ON tacet.records (parent) WHERE parent IS NOT NULL;
CREATE INDEX ON tacet.records (removed) WHERE removed IS NOT NULL;
