-- Every message is charged to a pool and to one member of it, which are both holders.
-- See the type "charge" in Go. A push is held while its pool is 3.
ALTER TABLE tacet.messages DROP COLUMN holder, ADD COLUMN pool bigint NOT NULL DEFAULT 1, ADD COLUMN member bigint NOT NULL DEFAULT 0;
ALTER TABLE tacet.scheduled ADD COLUMN pool bigint NOT NULL DEFAULT 1, ADD COLUMN member bigint NOT NULL DEFAULT 0;
ALTER TABLE tacet.head DROP COLUMN held_bytes;

-- A push that has expired but has not arrived stays until kept_until, in pool 5.
ALTER TABLE tacet.messages ADD COLUMN kept_until bigint NOT NULL DEFAULT 0, ADD COLUMN count_only boolean NOT NULL DEFAULT false;
DROP INDEX tacet.messages_expires_idx;
CREATE INDEX ON tacet.messages (expires) WHERE pool <> 5;
CREATE INDEX ON tacet.messages (kept_until) WHERE pool = 5;
CREATE INDEX ON tacet.messages (time, seq) WHERE pool = 5;
CREATE INDEX ON tacet.messages (tag, seq) WHERE pool = 5;
ALTER TABLE tacet.endpoints ADD COLUMN arrived bigint NOT NULL DEFAULT 0, ADD COLUMN lost bigint NOT NULL DEFAULT 0;
ALTER TABLE tacet.head ADD COLUMN lost jsonb NOT NULL DEFAULT '{}';

-- Every commit changes these rows. While a snapshot such as pg_dump's is held, their old versions stay,
-- and a lookup would pass them all. So each version has a higher key, and is looked up from the top.
ALTER TABLE tacet.head ADD COLUMN version bigint NOT NULL DEFAULT 0;
CREATE INDEX ON tacet.head (version);
CREATE VIEW tacet.latest_head AS SELECT * FROM tacet.head ORDER BY version DESC LIMIT 1;
ALTER TABLE tacet.holders DROP CONSTRAINT holders_pkey, ADD COLUMN version bigint GENERATED ALWAYS AS IDENTITY, ADD PRIMARY KEY (holder, version);
ALTER TABLE tacet.receipts DROP CONSTRAINT receipts_pkey, ADD PRIMARY KEY (node, batch);

-- What is known of the order's past. It has one row.
CREATE TABLE tacet.history (
	restored_at  bigint NOT NULL DEFAULT 0, -- the head that the latest restore, promotion or crash left
	lost_through bigint NOT NULL DEFAULT 0, -- the end of the places that it may have lost; 0 if a node had seen them
	behind_until bigint NOT NULL DEFAULT 0 -- no message with a later time has a place below the clock's floor
);
INSERT INTO tacet.history DEFAULT VALUES;

-- Has a row that names the transaction which wrote it, unless commits may have been lost: a crash or a
-- promotion empties an unlogged table, and pg_restore writes the row in another transaction.
CREATE UNLOGGED TABLE tacet.intact (written_by xid NOT NULL DEFAULT pg_current_xact_id()::xid);
INSERT INTO tacet.intact DEFAULT VALUES;

-- These are for tacet.resume.
ALTER TABLE tacet.scheduled ADD COLUMN lost_place bigint;
CREATE INDEX ON tacet.messages (seq) WHERE pool = 3;
