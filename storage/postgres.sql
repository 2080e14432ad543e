CREATE SCHEMA IF NOT EXISTS tacet;

CREATE TABLE tacet.format (version integer NOT NULL, key_check bytea NOT NULL);
CREATE TABLE tacet.done (step text PRIMARY KEY);

-- Always true. A node gives up on a silent database, so a statement whose rows have
-- no bound asks this for each of them. After its first second, that sends a notice a second.
CREATE FUNCTION tacet.working() RETURNS boolean LANGUAGE plpgsql COST 1 AS $$
DECLARE
	this_second text;
BEGIN
	IF clock_timestamp() > statement_timestamp() + interval '1 second' THEN
		this_second := date_trunc('second', clock_timestamp());
		IF this_second IS DISTINCT FROM current_setting('tacet.heartbeat', true) THEN
			PERFORM set_config('tacet.heartbeat', this_second, true);
			RAISE INFO 'working';
		END IF;
	END IF;
	RETURN true;
END $$;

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

CREATE FUNCTION tacet.unhold(INOUT h tacet.head, places bigint[]) LANGUAGE plpgsql AS $$
DECLARE
	held record;
BEGIN
	FOR held IN
		SELECT holder, count(*) AS messages, sum(cost) AS bytes FROM tacet.messages
		WHERE seq = ANY (places) AND CASE WHEN tacet.working() THEN holder IS NOT NULL END GROUP BY holder
	LOOP
		h.held_messages := h.held_messages - held.messages;
		h.held_bytes := h.held_bytes - held.bytes;
		UPDATE tacet.holders SET bytes = bytes - held.bytes WHERE holder = held.holder;
		DELETE FROM tacet.holders WHERE holder = held.holder AND bytes = 0;
	END LOOP;
END $$;

CREATE FUNCTION tacet.remove(INOUT h tacet.head, places bigint[]) LANGUAGE plpgsql AS $$
BEGIN
	h := tacet.unhold(h, places);
	WITH gone AS (DELETE FROM tacet.messages WHERE seq = ANY (places) AND tacet.working() RETURNING cost)
	SELECT h.messages - count(*), h.bytes - coalesce(sum(cost), 0) INTO h.messages, h.bytes FROM gone;
END $$;

CREATE FUNCTION tacet.unschedule(INOUT h tacet.head, ids text[]) LANGUAGE plpgsql AS $$
BEGIN
	WITH gone AS (DELETE FROM tacet.scheduled WHERE id = ANY (ids) AND tacet.working() RETURNING cost)
	SELECT h.messages - count(*), h.bytes - coalesce(sum(cost), 0) INTO h.messages, h.bytes FROM gone;
	h.next_due := coalesce((SELECT min(due) FROM tacet.scheduled), 0);
END $$;

CREATE FUNCTION tacet.alias(name text, place bigint) RETURNS void LANGUAGE sql AS $$
	INSERT INTO tacet.aliases VALUES (name, place) ON CONFLICT (id) DO UPDATE SET seq = place
$$;

-- The pushes of endpoints that have just had their first read go to the head, and keep their IDs.
CREATE FUNCTION tacet.move_to_head(INOUT h tacet.head, tags bytea[]) LANGUAGE plpgsql AS $$
DECLARE
	places bigint[] := ARRAY(SELECT seq FROM tacet.messages WHERE tag = ANY (tags) AND push AND tacet.working() ORDER BY seq);
	place bigint;
	name text;
BEGIN
	h := tacet.unhold(h, places);
	FOREACH place IN ARRAY places LOOP
		h.seq := h.seq + 1;
		UPDATE tacet.messages SET seq = h.seq, id = coalesce(id, '#' || place), holder = NULL
		WHERE seq = place AND tacet.working() RETURNING id INTO name;
		PERFORM tacet.alias(name, h.seq);
	END LOOP;
END $$;

-- Takes the steps of a batch, and gives an outcome for each: a place, or one of the
-- constants. It commits by itself, so a node that freezes holds no lock. A batch
-- whose number has come before does nothing, and gets the outcomes of that time.
CREATE PROCEDURE tacet.commit_batch(
	this_node bigint, this_batch bigint, least_place bigint,
	size_limit bigint, held_limit bigint, holder_limit bigint, label_window bigint,
	actions text[], tags bytea[], ids text[], times bigint[], expiries bigint[], pushes boolean[],
	labels bigint[], sequences bigint[], holders bigint[], costs bigint[], contents bytea[],
	INOUT previous bigint DEFAULT NULL, INOUT outcomes bigint[] DEFAULT '{}', INOUT totals json DEFAULT NULL
) LANGUAGE plpgsql AS $$
DECLARE
	nothing       CONSTANT bigint := 0;
	repeated      CONSTANT bigint := -1;
	no_room       CONSTANT bigint := -2;
	too_many_held CONSTANT bigint := -3;

	h tacet.head;
	s record;
	earlier bigint;
	held boolean;
	first_read bytea[] := '{}';
BEGIN
	SELECT * INTO STRICT h FROM tacet.head FOR UPDATE;
	IF EXISTS (SELECT FROM tacet.receipts WHERE node = this_node AND batch >= this_batch) THEN
		SELECT r.outcomes, to_json(h) INTO outcomes, totals FROM tacet.receipts AS r WHERE node = this_node;
		COMMIT;
		RETURN;
	END IF;
	previous := h.seq;
	h.seq := greatest(h.seq, least_place);

	FOR s IN
		SELECT * FROM unnest(actions, tags, ids, times, expiries, pushes, labels, sequences, holders, costs, contents)
		WITH ORDINALITY AS step (action, tag, id, time, expires, push, label, sequence, holder, cost, sealed, n)
		WHERE n % 16 <> 0 OR tacet.working()
	LOOP
		outcomes[s.n] := nothing;
		CASE s.action
		WHEN 'publish', 'publish once', 'release' THEN
			IF s.action = 'release' THEN
				CONTINUE WHEN NOT EXISTS (SELECT FROM tacet.scheduled WHERE id = s.id); -- another node came first
				h := tacet.unschedule(h, ARRAY[s.id]);
			END IF;

			earlier := NULL;
			IF s.label <> 0 THEN
				-- Asked in two steps, so that the planner has no choice but the index of labels.
				WITH labelled AS MATERIALIZED (SELECT seq, tag FROM tacet.messages WHERE label = s.label AND label <> 0)
				SELECT max(seq) INTO earlier FROM labelled WHERE tag = s.tag;
			END IF;
			IF earlier IS NOT NULL THEN
				IF EXISTS (SELECT FROM tacet.messages WHERE tag = s.tag AND seq >= earlier OFFSET label_window) THEN
					earlier := NULL;
				ELSIF s.action = 'publish once' THEN
					outcomes[s.n] := repeated;
					CONTINUE;
				END IF;
			END IF;

			held := s.push AND NOT EXISTS (SELECT FROM tacet.endpoints WHERE tag = s.tag);
			IF s.expires <> 0 AND s.action <> 'release' THEN
				IF h.bytes + s.cost > size_limit THEN
					outcomes[s.n] := no_room;
				ELSIF held AND s.holder <> 0 THEN
					IF h.held_bytes + s.cost > held_limit
						OR coalesce((SELECT bytes FROM tacet.holders WHERE holder = s.holder), 0) + s.cost > holder_limit
					THEN
						outcomes[s.n] := too_many_held;
					END IF;
				END IF;
				CONTINUE WHEN outcomes[s.n] <> nothing;
			END IF;

			h.seq := h.seq + 1;
			h.published := h.published + 1;
			outcomes[s.n] := h.seq;
			IF earlier IS NOT NULL THEN
				INSERT INTO tacet.passing SELECT seq, time, expires, push, tag, id, sealed FROM tacet.messages WHERE seq = earlier;
				h := tacet.remove(h, ARRAY[earlier]);
			END IF;
			IF s.expires = 0 THEN
				INSERT INTO tacet.passing VALUES (h.seq, s.time, 0, s.push, s.tag, nullif(s.id, ''), s.sealed);
				CONTINUE;
			END IF;

			INSERT INTO tacet.messages
			VALUES (h.seq, s.time, s.expires, s.label, s.cost, CASE WHEN held THEN s.holder END, s.push, s.tag, nullif(s.id, ''), s.sealed);
			h.messages := h.messages + 1;
			h.bytes := h.bytes + s.cost;
			IF held THEN
				h.held_messages := h.held_messages + 1;
				h.held_bytes := h.held_bytes + s.cost;
				INSERT INTO tacet.holders AS old SELECT s.holder, s.cost WHERE s.holder <> 0
				ON CONFLICT (holder) DO UPDATE SET bytes = old.bytes + s.cost;
			END IF;
			IF s.id <> '' THEN
				PERFORM tacet.alias(s.id, h.seq);
			ELSIF s.sequence <> 0 THEN
				h := tacet.unschedule(h, ARRAY(SELECT id FROM tacet.scheduled WHERE tag = s.tag AND sequence = s.sequence));
			END IF;

		WHEN 'schedule' THEN -- its label is the sequence that it is in
			IF h.bytes + s.cost > size_limit THEN
				outcomes[s.n] := no_room;
				CONTINUE;
			END IF;
			h := tacet.unschedule(h, ARRAY(SELECT id FROM tacet.scheduled WHERE tag = s.tag AND sequence = s.sequence));
			INSERT INTO tacet.scheduled (id, due, sequence, cost, tag, sealed) VALUES (s.id, s.time, s.label, s.cost, s.tag, s.sealed);
			h.messages := h.messages + 1;
			h.bytes := h.bytes + s.cost;
			h.next_due := least(nullif(h.next_due, 0), s.time);

		WHEN 'unschedule' THEN
			h := tacet.unschedule(h, ARRAY[s.id]);

		WHEN 'erase' THEN
			h := tacet.remove(h, ARRAY(SELECT seq FROM tacet.messages WHERE tag = s.tag AND tacet.working()));
			h := tacet.unschedule(h, ARRAY(SELECT id FROM tacet.scheduled WHERE tag = s.tag AND tacet.working()));

		WHEN 'read' THEN -- its time is a day; only a first read has an outcome
			h.seq := h.seq + 1;
			UPDATE tacet.endpoints SET last_read = s.time, seq = h.seq WHERE tag = s.tag;
			IF NOT FOUND THEN
				INSERT INTO tacet.endpoints VALUES (s.tag, s.time, h.seq);
				first_read := first_read || s.tag;
				outcomes[s.n] := h.seq;
			END IF;

		WHEN 'end reading' THEN
			outcomes[s.n] := h.seq;
			h := tacet.move_to_head(h, first_read);
			first_read := '{}';
		END CASE;
	END LOOP;

	UPDATE tacet.head SET (seq, published, messages, bytes, held_messages, held_bytes, next_due) = ROW(h.*);
	INSERT INTO tacet.receipts VALUES (this_node, this_batch, outcomes, current_date)
	ON CONFLICT (node) DO UPDATE SET batch = excluded.batch, outcomes = excluded.outcomes, day = excluded.day;
	PERFORM pg_notify('tacet_messages', this_node::text);
	totals := to_json(h);
	COMMIT;
END $$;

-- Takes places that no message will fill, for the IDs of scheduled ones.
CREATE PROCEDURE tacet.reserve(places bigint, least_place bigint, INOUT last bigint DEFAULT NULL) LANGUAGE plpgsql AS $$
BEGIN
	UPDATE tacet.head SET seq = greatest(seq, least_place) + places RETURNING seq INTO last;
	COMMIT;
END $$;

CREATE PROCEDURE tacet.expire(moment bigint, most bigint, INOUT removed bigint DEFAULT 0) LANGUAGE plpgsql AS $$
DECLARE
	h tacet.head;
	places bigint[] := ARRAY(SELECT seq FROM tacet.messages WHERE expires <= moment ORDER BY expires LIMIT most);
BEGIN
	removed := cardinality(places);
	IF removed > 0 THEN
		SELECT * INTO STRICT h FROM tacet.head FOR UPDATE;
		h := tacet.remove(h, places);
		UPDATE tacet.head SET (seq, published, messages, bytes, held_messages, held_bytes, next_due) = ROW(h.*);
		COMMIT;
	END IF;
END $$;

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

-- If seen is given, nothing is saved if a later revision has changed one of these
-- records, one of their parents, or any record of the rival kinds.
CREATE PROCEDURE tacet.save_records(
	this_kind text, keys bytea[], parents bytea[], contents bytea[], seen bigint, rivals text[], INOUT saved boolean DEFAULT false
) LANGUAGE plpgsql AS $$
DECLARE
	v tacet.revision;
	r record;
BEGIN
	SELECT * INTO STRICT v FROM tacet.revision FOR UPDATE;
	saved := seen IS NULL OR seen BETWEEN v.horizon AND v.latest
		AND NOT EXISTS (SELECT FROM tacet.records WHERE key = ANY (keys || parents) AND revision > seen)
		AND NOT EXISTS (SELECT FROM tacet.records WHERE kind = ANY (rivals) AND revision > seen);
	IF saved THEN
		UPDATE tacet.revision SET latest = v.latest + 1;
		FOR r IN SELECT * FROM unnest(keys, parents, contents) AS change (key, parent, sealed) WHERE tacet.working() LOOP
			IF r.sealed IS NULL THEN
				UPDATE tacet.records SET parent = NULL, revision = v.latest + 1, sealed = NULL, removed = current_date
				WHERE (key = r.key AND kind = this_kind OR parent = r.key) AND tacet.working();
			ELSE
				INSERT INTO tacet.records VALUES (this_kind, r.key, r.parent, v.latest + 1, r.sealed)
				ON CONFLICT (key, kind) DO UPDATE SET parent = r.parent, revision = v.latest + 1, sealed = r.sealed, removed = NULL;
			END IF;
		END LOOP;
		NOTIFY tacet_records;
	END IF;
	COMMIT;
END $$;

CREATE PROCEDURE tacet.forget_removals(before date) LANGUAGE plpgsql AS $$
BEGIN
	IF EXISTS (SELECT FROM tacet.records WHERE removed < before) THEN
		PERFORM FROM tacet.revision FOR UPDATE;
		WITH gone AS (DELETE FROM tacet.records WHERE removed < before AND tacet.working() RETURNING revision)
		UPDATE tacet.revision SET horizon = greatest(horizon, (SELECT max(revision) FROM gone));
		COMMIT;
	END IF;
END $$;
