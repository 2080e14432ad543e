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
