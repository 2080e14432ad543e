-- Every message is charged to a pool and to one member of it, which are both holders.
-- See the type "charge" in Go. A push is held while its pool is 3.
ALTER TABLE tacet.messages DROP COLUMN holder, ADD COLUMN pool bigint NOT NULL DEFAULT 1, ADD COLUMN member bigint NOT NULL DEFAULT 0;
ALTER TABLE tacet.scheduled ADD COLUMN pool bigint NOT NULL DEFAULT 1, ADD COLUMN member bigint NOT NULL DEFAULT 0;
ALTER TABLE tacet.head DROP COLUMN held_bytes;
