-- PostgreSQL database dump
-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA tacet;


CREATE FUNCTION tacet.alias(name text, place bigint) RETURNS void
    LANGUAGE sql
    AS $$
	INSERT INTO tacet.aliases VALUES (name, place) ON CONFLICT (id) DO UPDATE SET seq = place
$$;


CREATE FUNCTION tacet.clock_floor(moment bigint) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
	SELECT (least(greatest(moment, 1767225600), 1::bigint << 33) - 1767225600) * 125000
$$;


CREATE PROCEDURE tacet.commit_batch(IN this_node bigint, IN this_batch bigint, IN least_place bigint, IN size_limit bigint, IN label_window bigint, IN actions text[], IN tags bytea[], IN ids text[], IN times bigint[], IN expiries bigint[], IN waits bigint[], IN pushes boolean[], IN counts boolean[], IN labels bigint[], IN sequences bigint[], IN pools bigint[], IN members bigint[], IN costs bigint[], IN contents bytea[], INOUT previous bigint DEFAULT NULL::bigint, INOUT outcomes bigint[] DEFAULT '{}'::bigint[], INOUT totals json DEFAULT NULL::json)
    LANGUAGE plpgsql
    AS $$
DECLARE
	nothing  CONSTANT bigint := 0;
	repeated CONSTANT bigint := -1;

	h tacet.head;
	s record;
	last_batch bigint;
	place bigint;
	earlier bigint;
	refused bigint;
	first_read bytea[] := '{}';

	-- New messages are counted once, at the end. Until then these follow what they take.
	holders bigint[];
	holdings bigint[];
	taken bigint := 0;
	old_bytes bigint; -- which count as free room
	new_pools bigint[];
	new_members bigint[];
	new_costs bigint[];
	p integer;
	m integer;
BEGIN
	h := tacet.lock_head();
	SELECT batch INTO last_batch FROM tacet.receipts WHERE node = this_node ORDER BY batch DESC LIMIT 1;
	IF last_batch >= this_batch THEN
		SELECT r.outcomes, to_json(h) INTO outcomes, totals FROM tacet.receipts AS r WHERE node = this_node AND batch = last_batch;
		COMMIT;
		RETURN;
	END IF;
	previous := h.seq;
	IF least_place > 0 THEN
		h.seq := greatest(h.seq, least_place, (SELECT lost_through FROM tacet.history));
	END IF;
	old_bytes := coalesce((SELECT bytes FROM tacet.holders WHERE holder = 5 ORDER BY version DESC LIMIT 1), 0);
	SELECT array_agg(k), array_agg(coalesce((SELECT bytes FROM tacet.holders WHERE holder = k ORDER BY version DESC LIMIT 1), 0)) INTO holders, holdings
	FROM (
		SELECT DISTINCT k FROM unnest(pools, members) AS c (pool, member),
			unnest(ARRAY[pool, member, CASE pool WHEN 3 THEN tacet.known_pool(member) END]) AS k WHERE k <> 0
	) AS named;

	FOR s IN
		SELECT * FROM unnest(actions, tags, ids, times, expiries, waits, pushes, counts, labels, sequences, pools, members, costs, contents)
		WITH ORDINALITY AS step (action, tag, id, time, expires, kept_until, push, count_only, label, sequence, pool, member, cost, sealed, n)
		WHERE n % 16 <> 0 OR tacet.working()
	LOOP
		outcomes[s.n] := nothing;
		place := NULL;
		p := array_position(holders, s.pool);
		m := array_position(holders, s.member);
		refused := tacet.refusal(s.pool, s.cost, size_limit, size_limit - h.bytes + old_bytes - taken - s.cost, coalesce(holdings[p], 0),
			 coalesce(holdings[m], 0),
			coalesce(CASE s.pool WHEN 3 THEN holdings[array_position(holders, tacet.known_pool(s.member))] END, 0));
		CASE s.action
		WHEN 'publish', 'publish once', 'release' THEN
			IF s.action = 'release' THEN -- it keeps the room that it was granted
				SELECT pool, member, nothing, lost_place INTO s.pool, s.member, refused, place FROM tacet.scheduled WHERE id = s.id;
				CONTINUE WHEN NOT FOUND; -- another node came first
				IF place <= h.seq THEN -- it may go behind the head only if it is known to have been delivered
					place := (SELECT place FROM tacet.history WHERE lost_through = 0 AND NOT EXISTS (SELECT FROM tacet.messages WHERE seq = place));
				END IF;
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

			IF s.expires <> 0 AND refused <> nothing THEN
				outcomes[s.n] := refused;
				CONTINUE;
			END IF;

			place := coalesce(place, h.seq + 1);
			h.seq := greatest(h.seq, place);
			h.published := h.published + 1;
			outcomes[s.n] := place;
			IF earlier IS NOT NULL THEN
				INSERT INTO tacet.passing SELECT seq, time, expires, push, tag, id, sealed FROM tacet.messages WHERE seq = earlier;
				h := tacet.remove(h, ARRAY[earlier]);
			END IF;
			IF s.expires = 0 THEN
				INSERT INTO tacet.passing VALUES (place, s.time, 0, s.push, s.tag, nullif(s.id, ''), s.sealed);
				CONTINUE;
			END IF;

			IF s.pool = 3 THEN
				IF EXISTS (SELECT FROM tacet.endpoints WHERE tag = s.tag) THEN -- the node has not heard of the first read yet
					s.pool := tacet.known_pool(s.member);
					s.member := tacet.endpoint_holder(s.tag);
				END IF;
			END IF;
			INSERT INTO tacet.messages (seq, time, expires, kept_until, label, cost, pool, member, push, count_only, tag, id, sealed)
			VALUES (place, s.time, s.expires, s.kept_until, s.label, s.cost, s.pool, s.member, s.push, s.count_only, s.tag, nullif(s.id, ''), s.sealed);
			IF s.id <> '' THEN
				PERFORM tacet.alias(s.id, place);
			ELSIF s.sequence <> 0 THEN
				h := tacet.unschedule(h, ARRAY(SELECT id FROM tacet.scheduled WHERE tag = s.tag AND sequence = s.sequence));
			END IF;

		WHEN 'schedule' THEN -- its label is the sequence that it is in
			outcomes[s.n] := refused;
			CONTINUE WHEN refused <> nothing;
			h := tacet.unschedule(h, ARRAY(SELECT id FROM tacet.scheduled WHERE tag = s.tag AND sequence = s.sequence));
			INSERT INTO tacet.scheduled (id, due, sequence, cost, pool, member, tag, sealed)
			VALUES (s.id, s.time, s.label, s.cost, s.pool, s.member, s.tag, s.sealed);
			h.next_due := least(nullif(h.next_due, 0), s.time);

		WHEN 'unschedule' THEN
			h := tacet.unschedule(h, ARRAY[s.id]);

		WHEN 'erase' THEN
			h := tacet.discard(h, ARRAY(SELECT seq FROM tacet.messages WHERE tag = s.tag AND tacet.working()), 'erased');
			h := tacet.unschedule(h, ARRAY(SELECT id FROM tacet.scheduled WHERE tag = s.tag AND tacet.working()));

		WHEN 'erase pushes' THEN
			h := tacet.discard(h, ARRAY(SELECT seq FROM tacet.messages WHERE tag = s.tag AND push AND tacet.working()), 'erased');

		WHEN 'remove' THEN -- its label is the place
			h := tacet.remove(h, ARRAY(SELECT seq FROM tacet.messages WHERE tag = s.tag AND seq = s.label));

		WHEN 'read' THEN -- its time is a day; only a first read has an outcome
			h.seq := h.seq + 1;
			UPDATE tacet.endpoints SET last_read = s.time, seq = h.seq WHERE tag = s.tag;
			IF NOT FOUND THEN
				INSERT INTO tacet.endpoints VALUES (s.tag, s.time, h.seq);
				first_read := first_read || s.tag;
				outcomes[s.n] := h.seq;
			END IF;

		WHEN 'end reading' THEN -- its ID is the reader's cursor, and its label that cursor's place
			outcomes[s.n] := h.seq;
			CONTINUE WHEN first_read = '{}';
			h := tacet.move_to_head(h, first_read, s.time, tacet.had_before_restore(first_read, s.id, s.label));
			first_read := '{}';
		END CASE;

		CONTINUE WHEN s.sealed IS NULL; -- the other steps that get here have stored a message
		taken := taken + s.cost;
		new_pools := new_pools || s.pool;
		new_members := new_members || s.member;
		new_costs := new_costs || s.cost;
		IF p IS NOT NULL THEN
			holdings[p] := holdings[p] + s.cost;
		END IF;
		IF m IS NOT NULL THEN
			holdings[m] := holdings[m] + s.cost;
		END IF;
	END LOOP;
	h := tacet.count(h, new_pools, new_members, new_costs);
	WHILE taken > 0 AND h.bytes > size_limit AND tacet.working() LOOP
		SELECT seq INTO earlier FROM tacet.messages WHERE pool = 5 ORDER BY time, seq LIMIT 1;
		EXIT WHEN NOT FOUND;
		h := tacet.discard(h, ARRAY[earlier], 'no_room');
	END LOOP;

	h := tacet.save_head(h);
	WITH replaced AS (DELETE FROM tacet.receipts WHERE node = this_node AND batch = last_batch)
	INSERT INTO tacet.receipts VALUES (this_node, this_batch, outcomes, current_date);
	PERFORM pg_notify('tacet_messages', this_node::text);
	totals := to_json(h);
	COMMIT;
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE tacet.head (
    seq bigint DEFAULT 0 NOT NULL,
    published bigint DEFAULT 0 NOT NULL,
    messages bigint DEFAULT 0 NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL,
    held_messages bigint DEFAULT 0 NOT NULL,
    next_due bigint DEFAULT 0 NOT NULL,
    lost jsonb DEFAULT '{}'::jsonb NOT NULL,
    version bigint DEFAULT 0 NOT NULL
);


CREATE FUNCTION tacet.count(INOUT h tacet.head, pools bigint[], members bigint[], costs bigint[]) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
BEGIN
	IF coalesce(cardinality(costs), 0) = 0 THEN
		RETURN;
	END IF;
	WITH changed AS (
			SELECT c.holder, c.cost + coalesce(was.bytes, 0) AS bytes, was.ctid AS old_row
			FROM (SELECT holder, sum(cost) AS cost FROM unnest(pools || members, costs || costs) AS c (holder, cost) WHERE holder <> 0 GROUP BY holder) AS c
			LEFT JOIN LATERAL (SELECT ctid, bytes FROM tacet.holders WHERE holder = c.holder ORDER BY version DESC LIMIT 1) AS was ON true),
		removed AS (DELETE FROM tacet.holders WHERE ctid = ANY (ARRAY(SELECT old_row FROM changed)) AND tacet.working()),
		added AS (INSERT INTO tacet.holders SELECT holder, bytes FROM changed WHERE bytes <> 0)
	SELECT h.messages + sum(sign(cost)), h.bytes + sum(cost), h.held_messages + coalesce(sum(sign(cost)) FILTER (WHERE pool = 3), 0)
	INTO h.messages, h.bytes, h.held_messages FROM unnest(pools, costs) AS c (pool, cost);
END $$;


CREATE FUNCTION tacet.discard(INOUT h tacet.head, places bigint[], why text) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
DECLARE
	loss record;
BEGIN
	FOR loss IN
		SELECT CASE WHEN e.tag IS NULL AND why = 'expired' THEN 'never_read' ELSE why END AS reason, count(*) AS pushes
		FROM tacet.messages AS m LEFT JOIN tacet.endpoints AS e USING (tag)
		WHERE m.seq = ANY (places) AND CASE WHEN tacet.working() THEN push AND m.seq > coalesce(e.arrived, 0) END GROUP BY 1
	LOOP
		h.lost := h.lost || jsonb_build_object(loss.reason, coalesce((h.lost ->> loss.reason)::bigint, 0) + loss.pushes);
	END LOOP;
	IF FOUND AND why <> 'erased' THEN
		UPDATE tacet.endpoints AS e SET lost = lost + (SELECT count(*) FROM tacet.messages WHERE tag = e.tag AND seq = ANY (places) AND push AND seq > e.arrived)
		WHERE tag = ANY (ARRAY(SELECT tag FROM tacet.messages WHERE seq = ANY (places) AND push));
	END IF;
	h := tacet.remove(h, places);
END $$;


CREATE FUNCTION tacet.endpoint_holder(tag bytea) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
	SELECT ('x' || encode(substr(tag, 1, 8), 'hex'))::bit(64)::bigint
$$;


CREATE PROCEDURE tacet.expire(IN moment bigint, IN most bigint, IN longest_wait bigint, IN most_old bigint, INOUT handled bigint DEFAULT 0)
    LANGUAGE plpgsql
    AS $$
DECLARE
	h tacet.head;
	aged record;
	places bigint[] := ARRAY(SELECT seq FROM tacet.messages WHERE pool <> 5 AND expires <= moment ORDER BY expires LIMIT most)
		|| ARRAY(SELECT seq FROM tacet.messages WHERE pool = 5 AND kept_until <= moment ORDER BY kept_until LIMIT most)
		|| ARRAY(SELECT seq FROM tacet.messages WHERE pool = 5 AND time <= moment - longest_wait ORDER BY time LIMIT most);
BEGIN
	handled := cardinality(places);
	IF handled = 0 THEN
		RETURN;
	END IF;
	h := tacet.lock_head();
	h := tacet.discard(h, ARRAY(
		SELECT m.seq FROM tacet.messages AS m LEFT JOIN tacet.endpoints AS e USING (tag)
		WHERE m.seq = ANY (places) AND (m.seq > e.arrived AND least(kept_until, time + longest_wait) > moment) IS NOT TRUE), 'expired');

	WITH was AS (SELECT seq, pool, member FROM tacet.messages WHERE seq = ANY (places)),
		old AS (
			UPDATE tacet.messages AS m SET pool = 5, member = 0 FROM was WHERE m.seq = was.seq AND was.pool <> 5
			RETURNING m.tag, was.pool, was.member, m.cost)
	SELECT array_agg(DISTINCT tag) AS tags, array_agg(pool) || array_agg(5::bigint) AS pools, array_agg(member) || array_agg(0::bigint) AS members,
		array_agg(-cost) || array_agg(cost) AS costs INTO aged FROM old;
	h := tacet.count(h, aged.pools, aged.members, aged.costs);
	h := tacet.discard(h, ARRAY(
		SELECT seq FROM unnest(aged.tags) AS t, LATERAL (
			SELECT seq FROM tacet.messages WHERE tag = t AND pool = 5 AND count_only ORDER BY seq DESC OFFSET 1) AS older), 'superseded');
	h := tacet.discard(h, ARRAY(
		SELECT seq FROM unnest(aged.tags) AS t, LATERAL (
			SELECT seq FROM tacet.messages WHERE tag = t AND pool = 5 ORDER BY seq DESC OFFSET most_old) AS older), 'too_many');
	h := tacet.save_head(h);
	COMMIT;
END $$;


CREATE PROCEDURE tacet.forget_removals(IN before date)
    LANGUAGE plpgsql
    AS $$
BEGIN
	IF EXISTS (SELECT FROM tacet.records WHERE removed < before) THEN
		PERFORM FROM tacet.revision FOR UPDATE;
		WITH gone AS (DELETE FROM tacet.records WHERE removed < before AND tacet.working() RETURNING revision)
		UPDATE tacet.revision SET horizon = greatest(horizon, (SELECT max(revision) FROM gone));
		COMMIT;
	END IF;
END $$;


CREATE FUNCTION tacet.had_before_restore(tags bytea[], since text, since_place bigint) RETURNS bigint
    LANGUAGE sql
    AS $$
	SELECT CASE WHEN since_place > restored_at AND since_place <= lost_through THEN since_place ELSE (
		SELECT coalesce(max(seq), 0) FROM tacet.messages
		WHERE tag = ANY (tags) AND seq <= restored_at AND CASE WHEN tacet.working() THEN push AND coalesce(id, '#' || seq) = since END) END
	FROM tacet.history
$$;


CREATE FUNCTION tacet.known_pool(member bigint) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
	SELECT CASE WHEN member = 0 THEN 0 ELSE member | 7 END
$$;


CREATE FUNCTION tacet.lock_head(OUT h tacet.head) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
BEGIN
	SELECT * INTO STRICT h FROM tacet.head ORDER BY version DESC LIMIT 1 FOR UPDATE;
END $$;


CREATE FUNCTION tacet.move_to_head(INOUT h tacet.head, tags bytea[], moment bigint, had bigint) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
DECLARE
	places bigint[];
	place bigint;
	name text;
	held record;
BEGIN
	h := tacet.discard(h, ARRAY(SELECT seq FROM tacet.messages WHERE tag = ANY (tags) AND CASE WHEN tacet.working() THEN push AND expires <= moment END), 'never_read');
	places := ARRAY(SELECT seq FROM tacet.messages WHERE tag = ANY (tags) AND push AND tacet.working() ORDER BY seq);
	WITH was AS (SELECT seq, member FROM tacet.messages WHERE seq = ANY (places) AND pool = 3),
		known AS (
			UPDATE tacet.messages AS m SET pool = tacet.known_pool(was.member), member = tacet.endpoint_holder(tag)
			FROM was WHERE m.seq = was.seq AND tacet.working() RETURNING was.member AS sender, m.pool, m.member, m.cost)
	SELECT array_agg(3::bigint) || array_agg(pool) AS pools, array_agg(sender) || array_agg(member) AS members,
		array_agg(-cost) || array_agg(cost) AS costs INTO held FROM known;
	h := tacet.count(h, held.pools, held.members, held.costs);
	FOREACH place IN ARRAY places LOOP
		CONTINUE WHEN place <= had;
		h.seq := h.seq + 1;
		UPDATE tacet.messages SET seq = h.seq, id = coalesce(id, '#' || place)
		WHERE seq = place AND tacet.working() RETURNING id INTO name;
		PERFORM tacet.alias(name, h.seq);
	END LOOP;
END $$;


CREATE PROCEDURE tacet.note_arrivals(IN tags bytea[], IN places bigint[])
    LANGUAGE plpgsql
    AS $$
DECLARE
	h tacet.head;
BEGIN
	h := tacet.lock_head();
	UPDATE tacet.endpoints AS e SET arrived = a.place FROM unnest(tags, places) AS a (tag, place)
	WHERE e.tag = a.tag AND EXISTS (SELECT FROM tacet.messages AS m WHERE m.tag = a.tag AND m.seq > e.arrived AND m.seq <= a.place);
	h := tacet.remove(h, ARRAY(
		SELECT m.seq FROM unnest(tags, places) AS a (tag, place) JOIN tacet.messages AS m ON m.tag = a.tag AND m.seq <= a.place
		WHERE pool = 5));
	h := tacet.save_head(h);
	COMMIT;
END $$;


CREATE FUNCTION tacet.recount() RETURNS void
    LANGUAGE sql
    AS $$
	UPDATE tacet.messages AS m SET (pool, member) = (
		SELECT CASE WHEN count(*) = 0 THEN 3 ELSE 0 END, CASE WHEN count(*) = 0 THEN 0 ELSE tacet.endpoint_holder(m.tag) END
		FROM tacet.endpoints WHERE tag = m.tag)
	WHERE push AND pool <> 5;
	UPDATE tacet.history SET behind_until = (SELECT coalesce(max(time), 0) FROM tacet.messages WHERE seq < tacet.clock_floor(time));
	DELETE FROM tacet.holders;
	WITH stored AS (SELECT pool, member, cost FROM tacet.messages UNION ALL SELECT pool, member, cost FROM tacet.scheduled),
		holders AS (
			INSERT INTO tacet.holders
			SELECT holder, sum(cost) FROM stored, unnest(ARRAY[pool, member]) AS holder WHERE holder <> 0 GROUP BY holder)
	UPDATE tacet.head SET (messages, bytes, held_messages) = (SELECT count(*), coalesce(sum(cost), 0), count(*) FILTER (WHERE pool = 3) FROM stored);
$$;


CREATE FUNCTION tacet.refusal(pool bigint, cost bigint, size_limit bigint, free bigint, of_pool bigint, of_member bigint, of_known_pool bigint) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
	SELECT CASE
		WHEN free < 0 THEN -2 -- the store is full
		WHEN pool = 3 AND of_known_pool > 0 AND of_known_pool + cost > free THEN -3 -- too many are held
		WHEN of_pool > 0 AND of_pool + cost > free THEN CASE pool WHEN 3 THEN -3 ELSE -2 END
		WHEN of_member = 0 THEN 0
		WHEN pool IN (1, 2, 3) AND of_member + cost > (free - of_pool - cost) / 8 THEN CASE pool WHEN 3 THEN -3 ELSE -4 END -- the sender's share is full
		WHEN of_member + cost > least((free - of_pool - cost) / 4, size_limit / 10) THEN -5 -- the endpoint's
		ELSE 0
	END::bigint
$$;


CREATE FUNCTION tacet.remove(INOUT h tacet.head, places bigint[]) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
DECLARE
	gone record;
BEGIN
	WITH deleted AS (DELETE FROM tacet.messages WHERE seq = ANY (places) AND tacet.working() RETURNING pool, member, cost)
	SELECT array_agg(pool) AS pools, array_agg(member) AS members, array_agg(-cost) AS costs INTO gone FROM deleted;
	h := tacet.count(h, gone.pools, gone.members, gone.costs);
END $$;


CREATE PROCEDURE tacet.reserve(IN places bigint, IN least_place bigint, INOUT last bigint DEFAULT NULL::bigint)
    LANGUAGE plpgsql
    AS $$
DECLARE
	h tacet.head := tacet.lock_head();
BEGIN
	h.seq := greatest(h.seq, least_place) + places;
	h := tacet.save_head(h);
	last := h.seq;
	COMMIT;
END $$;


CREATE PROCEDURE tacet.resume(IN seen bigint, IN tags bytea[], IN places bigint[], IN clock_place bigint, IN moment bigint, IN today bigint)
    LANGUAGE plpgsql
    AS $$
DECLARE
	h tacet.head;
	reading record;
	lost_end bigint := coalesce(nullif(seen, 0), clock_place);
BEGIN
	IF pg_is_in_recovery() THEN
		RETURN;
	END IF;
	IF NOT EXISTS (SELECT FROM tacet.intact WHERE written_by = xmin) THEN
		h := tacet.lock_head();
	END IF;
	IF NOT EXISTS (SELECT FROM tacet.intact WHERE written_by = xmin) THEN -- or else another node came first
		DELETE FROM tacet.intact;
		INSERT INTO tacet.intact DEFAULT VALUES;
		UPDATE tacet.history SET restored_at = h.seq, lost_through = CASE seen WHEN 0 THEN lost_end ELSE 0 END;
		INSERT INTO tacet.aliases SELECT coalesce(id, '#' || seq), h.seq FROM tacet.messages WHERE pool = 3 AND tacet.working()
		ON CONFLICT (id) DO UPDATE SET seq = excluded.seq;
		WITH overdue AS (
				SELECT id, tacet.clock_floor(due) + row_number() OVER (PARTITION BY due ORDER BY arrival) AS place FROM tacet.scheduled
				WHERE due <= moment AND tacet.clock_floor(due) BETWEEN h.seq AND lost_end - 1),
			noted AS (UPDATE tacet.scheduled AS s SET lost_place = place FROM overdue WHERE s.id = overdue.id)
		INSERT INTO tacet.aliases SELECT id, place FROM overdue ON CONFLICT (id) DO UPDATE SET seq = excluded.seq;
	END IF;
	FOR reading IN -- endpoints that were read together have neighbouring places
		SELECT array_agg(tag) AS tags, min(place) AS first FROM (
			SELECT *, place - row_number() OVER (ORDER BY place) AS run FROM unnest(tags, places) AS r (tag, place)
			WHERE place > (SELECT restored_at FROM tacet.history) AND NOT EXISTS (SELECT FROM tacet.endpoints WHERE tag = r.tag)
				AND place > tacet.clock_floor(moment - 86400) -- an old one may be gone because it has expired
		) AS lost GROUP BY run ORDER BY first
	LOOP
		h := tacet.lock_head();
		h.seq := greatest(h.seq, reading.first - 1);
		INSERT INTO tacet.endpoints SELECT tag, today, h.seq + n FROM unnest(reading.tags) WITH ORDINALITY AS r (tag, n) ON CONFLICT DO NOTHING;
		CONTINUE WHEN NOT FOUND; -- another node came first
		h.seq := h.seq + cardinality(reading.tags);
		h := tacet.save_head(tacet.move_to_head(h, reading.tags, moment, 0));
	END LOOP;
END $$;


CREATE FUNCTION tacet.save_head(INOUT h tacet.head) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
BEGIN
	h.version := h.version + 1;
	UPDATE tacet.head SET (seq, published, messages, bytes, held_messages, next_due, lost, version) = ROW(h.*) WHERE version = h.version - 1;
END $$;


CREATE PROCEDURE tacet.save_records(IN kinds text[], IN keys bytea[], IN parents bytea[], IN contents bytea[], IN seen bigint, IN rivals text[], INOUT saved boolean DEFAULT false)
    LANGUAGE plpgsql
    AS $$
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
		FOR r IN SELECT * FROM unnest(kinds, keys, parents, contents) AS change (kind, key, parent, sealed) WHERE tacet.working() LOOP
			IF r.sealed IS NULL THEN
				UPDATE tacet.records SET parent = NULL, revision = v.latest + 1, sealed = NULL, removed = current_date
				WHERE (key = r.key AND kind = r.kind OR parent = r.key) AND tacet.working();
			ELSE
				INSERT INTO tacet.records VALUES (r.kind, r.key, r.parent, v.latest + 1, r.sealed)
				ON CONFLICT (key, kind) DO UPDATE SET parent = r.parent, revision = v.latest + 1, sealed = r.sealed, removed = NULL;
			END IF;
		END LOOP;
		NOTIFY tacet_records;
	END IF;
	COMMIT;
END $$;


CREATE FUNCTION tacet.unschedule(INOUT h tacet.head, ids text[]) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
DECLARE
	gone record;
BEGIN
	WITH deleted AS (DELETE FROM tacet.scheduled WHERE id = ANY (ids) AND tacet.working() RETURNING pool, member, cost)
	SELECT array_agg(pool) AS pools, array_agg(member) AS members, array_agg(-cost) AS costs INTO gone FROM deleted;
	h := tacet.count(h, gone.pools, gone.members, gone.costs);
	h.next_due := coalesce((SELECT min(due) FROM tacet.scheduled), 0);
END $$;


CREATE FUNCTION tacet.working() RETURNS boolean
    LANGUAGE plpgsql COST 1
    AS $$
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


CREATE TABLE tacet.aliases (
    id text NOT NULL,
    seq bigint NOT NULL
);


CREATE TABLE tacet.done (
    step text NOT NULL
);


CREATE TABLE tacet.endpoints (
    tag bytea NOT NULL,
    last_read bigint NOT NULL,
    seq bigint NOT NULL,
    arrived bigint DEFAULT 0 NOT NULL,
    lost bigint DEFAULT 0 NOT NULL
);


CREATE TABLE tacet.format (
    version integer NOT NULL,
    key_check bytea NOT NULL
);


CREATE TABLE tacet.history (
    restored_at bigint DEFAULT 0 NOT NULL,
    lost_through bigint DEFAULT 0 NOT NULL,
    behind_until bigint DEFAULT 0 NOT NULL
);


CREATE TABLE tacet.holders (
    holder bigint NOT NULL,
    bytes bigint NOT NULL,
    version bigint NOT NULL
);


ALTER TABLE tacet.holders ALTER COLUMN version ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tacet.holders_version_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE UNLOGGED TABLE tacet.intact (
    written_by xid DEFAULT (pg_current_xact_id())::xid NOT NULL
);


CREATE VIEW tacet.latest_head AS
 SELECT seq,
    published,
    messages,
    bytes,
    held_messages,
    next_due,
    lost,
    version
   FROM tacet.head
  ORDER BY version DESC
 LIMIT 1;


CREATE TABLE tacet.messages (
    seq bigint NOT NULL,
    "time" bigint NOT NULL,
    expires bigint NOT NULL,
    label bigint NOT NULL,
    cost bigint NOT NULL,
    push boolean NOT NULL,
    tag bytea NOT NULL,
    id text,
    sealed bytea NOT NULL,
    pool bigint DEFAULT 1 NOT NULL,
    member bigint DEFAULT 0 NOT NULL,
    kept_until bigint DEFAULT 0 NOT NULL,
    count_only boolean DEFAULT false NOT NULL
);


CREATE UNLOGGED TABLE tacet.passing (
    seq bigint NOT NULL,
    "time" bigint NOT NULL,
    expires bigint NOT NULL,
    push boolean NOT NULL,
    tag bytea NOT NULL,
    id text,
    sealed bytea NOT NULL,
    until timestamp with time zone DEFAULT (clock_timestamp() + '00:00:10'::interval) NOT NULL
);


CREATE TABLE tacet.receipts (
    node bigint NOT NULL,
    batch bigint NOT NULL,
    outcomes bigint[] NOT NULL,
    day date NOT NULL
);


CREATE TABLE tacet.records (
    kind text NOT NULL,
    key bytea NOT NULL,
    parent bytea,
    revision bigint NOT NULL,
    sealed bytea,
    removed date
);


CREATE TABLE tacet.revision (
    latest bigint NOT NULL,
    horizon bigint NOT NULL
);


CREATE TABLE tacet.scheduled (
    id text NOT NULL,
    arrival bigint NOT NULL,
    due bigint NOT NULL,
    sequence bigint NOT NULL,
    cost bigint NOT NULL,
    tag bytea NOT NULL,
    sealed bytea NOT NULL,
    pool bigint DEFAULT 1 NOT NULL,
    member bigint DEFAULT 0 NOT NULL,
    lost_place bigint
);


ALTER TABLE tacet.scheduled ALTER COLUMN arrival ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tacet.scheduled_arrival_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


INSERT INTO tacet.aliases VALUES ('#3931125000010', 3931125000012);
INSERT INTO tacet.aliases VALUES ('#3931125000011', 4028683506916);
INSERT INTO tacet.aliases VALUES ('#3931125000015', 4028683506916);


INSERT INTO tacet.done VALUES ('bootstrap phone');


INSERT INTO tacet.endpoints VALUES ('\x2872e7459c55acbd09b73ae69c915556', 20817, 0, 0, 0);
INSERT INTO tacet.endpoints VALUES ('\x396ac4044159138d7bb031cf531e2801', 20817, 0, 0, 0);
INSERT INTO tacet.endpoints VALUES ('\x888dce69a856655c5fe4185eec1afed6', 20817, 0, 0, 0);
INSERT INTO tacet.endpoints VALUES ('\xad9ac0caba48a6742d30cf9b28387101', 20817, 0, 0, 0);
INSERT INTO tacet.endpoints VALUES ('\xfa8f0e419d5c77e1c6a68c7b1d9f3567', 20817, 0, 0, 0);
INSERT INTO tacet.endpoints VALUES ('\x02344bd076868dfb7446b3e12ce2a791', 20817, 0, 3922200000001, 1);


INSERT INTO tacet.format VALUES (2, '\x0705e18793d52b62a5296571c72fc71f2ad24987e9184c3e6542ee4024c391f7');


INSERT INTO tacet.head VALUES (4028683506916, 21, 15, 3398, 2, 1798711200, '{"superseded": 1}', 1);


INSERT INTO tacet.history VALUES (4028683506916, 3931200000000, 0);


INSERT INTO tacet.holders OVERRIDING SYSTEM VALUE VALUES (-392078967582197791, 147, 1);
INSERT INTO tacet.holders OVERRIDING SYSTEM VALUE VALUES (-8606996359644027556, 214, 3);
INSERT INTO tacet.holders OVERRIDING SYSTEM VALUE VALUES (2914646195023752381, 223, 4);
INSERT INTO tacet.holders OVERRIDING SYSTEM VALUE VALUES (1, 2135, 5);
INSERT INTO tacet.holders OVERRIDING SYSTEM VALUE VALUES (3, 317, 6);
INSERT INTO tacet.holders OVERRIDING SYSTEM VALUE VALUES (5, 362, 9);


INSERT INTO tacet.intact VALUES ('757');


INSERT INTO tacet.messages VALUES (3931125000005, 1798674600, 1798847400, 0, 354, false, '\x889126e5301c88499e984c3b31fbb078', NULL, '\x552f1b48da870e21694aac7d6bda96df3575ca9609c4090203d5d1aa117463d08af9ca821698ad2d0c25b92909092aadbb04b1e4483ed304ab2e7dfb716417429f84c3ff0301d965b6382a5c2a328eb308fadf6e70d8e7b220bd1ede7b01381abc95e50a9e5350b4b088e9d2ef399e33568a9d8f826a0fb7077ba53bb480f87370cbba53078d5f48d1cd7c6f59a68150df1f9282149d22b8ec07566c49ba20d5f4b05faeafe9930cfc223b9f23733faf6f4a53f7281a5233ddd5e133a563fc063ac5ae814e5bbdb5f2504edb037c73b4e8ca2ffcfd49e68fc8b0b517aa202b375aa05afb7a1ab938b538a60bcd05c3177a51663f1a13723d9e917f13dd2dfe84a7c5641892f360d5cf186a6606556127561c539c14c021861d85d40273c6df52d727', 1, 0, 0, false);
INSERT INTO tacet.messages VALUES (3931125000007, 1798674600, 1798847400, 0, 159, false, '\x889126e5301c88499e984c3b31fbb078', NULL, '\x70dfe6c1642f2e538f4ee0d411cb2df1874e9c855ad77e288a0961596ea1077678a3fb90aad2116e7a3990df41dddca937fddd1aa85f2af587dab0b9f82d07a2271ab42e386492418eb0102adc9a36c9d2e25c476ca75004d53c97c5fe52cf', 1, 0, 0, false);
INSERT INTO tacet.messages VALUES (3931125000009, 1798674600, 1798847400, 0, 333, false, '\x889126e5301c88499e984c3b31fbb078', NULL, '\xcc5b3ae15bd58d127ce3d8ec09bb4205604a49b09d6b931b5101f4dfb38981e697d8a2ec30598025e2a2d238fb19c5b3c0000ac4964385e189b5b41c412a967ec56d9c22ed954c3d31b5c12c9265c8950eb52e713b51eb38427b883cd998bc7480378ae5413b3375618abcb1fdbfa0f5b75eb53ba1eec1f0ba400dc545319c66197be67959bad32a43e2d80a6a88212130b59e72b213edaafc6d6004354bd5d5df3537d209dc2cdc4e870e74aabb919bbe117da9c7723354a9b868c9ef82497d041fc188979463d9c82bbaa50e7f91d51f2a620f8af309c5dd1ffadfcafba4ce666cec44de296c42a82a618a9adcf7eb744cbf002fb015ee629650ffd9a0084228deeed805ae02346534f745b9', 1, 0, 0, false);
INSERT INTO tacet.messages VALUES (3931125000013, 1798674600, 1798717800, 0, 358, false, '\x453949241a17dc4ab10f6a544a7f60a9', NULL, '\xa6973f5b7874b9be617803191df4e6b2c820e083c6bf1fd70ff1a0c90f17c1af534f00a4710bb6e3f4e33d850e2cddd2b8f07da9dbb2d380daa517cb221f14d0ecc49473f8749fce97047390d9c61f71c1f2a912e0c3e1a4c2a7d10dce4f55ca4500423fdf7bb6432ed32985be7dfb91005d771e103cd84f241ad854974de2dc596afd3759897dd0f938ad6e102e07c18f8457977179d7cd036047ff727536a5b4ea4c44f53c0699f6609199a644ee8f4b8c33f621a9e225b98ad4847af4f8b3e3f2dd6484d1a6ab0f7425bfcd3fc46e33228f842081aa7c0c745c9054b5fad617fbc622580c3ff9d384bf747d915671dfc6da2f45ba3a157f15b7a425324410e7d94f6f22287b49efdf2222cfa9e6cb76df9ac33460e478abb8492c221e55d88c44c70c91de', 1, 0, 0, false);
INSERT INTO tacet.messages VALUES (4028683502820, 1798674720, 1798717920, 0, 331, false, '\x882126ac7f391b663ee618ece4fa182e', NULL, '\x75c7b51868ee7547fbdf2b202c0bf6ab113138d25f3d64459b98a22153f3849362a2299d653a990a2e413dffa6359052bc83b6a09acfe2be480127a5842f87689266feaf4e14040c0cf7ad88c316dca46895adec38b0850d8b5bc96f73fd3f49b26e24efac916878ae46831fcf2578841e39572a31ba784c617d310f1f9562c5435be5f3ac03fddc120da96e5efaf5b8b19444bc635212710276d7175c0f94a8d9442677f3dccef4967c3339a9d2f606749c7524826454d6cf8ac11dfa4cedf4af4aba4aeabe85618dc981d9c6d4d1409490d8ff48080233fd44e2862b65d703d5c664eab674f3d6840b8fd954c5080ba233553194a41f92fff3b41e859e14fbb2c57ea39ec9ff2ccf0e06', 1, 0, 0, false);
INSERT INTO tacet.messages VALUES (4028683502822, 1798674720, 1798847520, 0, 147, false, '\x626fa4ec0a9827af90091de0e9c2407c', NULL, '\x40b6382d8de3c3ff224ad4532ea5e37dc1e17ebc964ae794d78e6f35a0aae52155ca46956f4345b2eb7fa5bd396e3b73d61788941aad9d244a0e19152ac3d22605b2ba0ab430894bcc547cebb495ec914327e5', 1, 0, 0, false);
INSERT INTO tacet.messages VALUES (3931125000011, 1798674600, 1798717800, 0, 160, true, '\x8fbff45457100682d23a1e3237957a25', NULL, '\x0a95411a34ad393320b65c404a1d2a7bc6faf3aa3126ac03aec0ba0d3f1075fbbf84595e77cd34b8c836b9b1fdbdf59254ef6e85a56963c756a14bb82a4f8de34be6d69615e1d394210fa14d40b1c0085488446da2b60d406eb6875b991a4e21', 3, 0, 1799884200, false);
INSERT INTO tacet.messages VALUES (3931125000012, 1798674600, 1798717800, -5925048435169687251, 214, true, '\x888dce69a856655c5fe4185eec1afed6', '#3931125000010', '\xfe8f34947b8dfd0a8ca853c3aa9c8b2878989d549b2ac9acba4c083aee519df4e4aff2c431e91a60c34b2dd93f0acdfd8320e987d0d62974446beedb9a7952ff9dbc2687315c5b2a26d1a510eb2aeccf64183dd0542e23d7f69eb958b6b3ceac95ece0820e7148896824abe704c942e3ec78c2137a81cd0ab92fd46d3f5577450e56a9d6fce4134a1e2d5f653397dc83cf7af90699f2', 0, -8606996359644027556, 1799884200, false);
INSERT INTO tacet.messages VALUES (3931125000014, 1798674600, 1798717800, 0, 223, true, '\x2872e7459c55acbd09b73ae69c915556', NULL, '\x67e0947269465e532e6f27fd100e0c4c1c4ed827d6c53cd075b38b7fecb3933c2e154a44f4bdb791d354c055b5f6b10e74fade9450841229de7e80a2a4d3c0817b67d6646ab60da4b43259bc4f6af232fdef142e2e9f1c81ff00579094eaba910a5b4b614ed29790804c668fb4b59318bc7c9cbdbbc216ed35f0d55ef54d856a0ecde35f8506ee8f00d501d1f4bc9e9cd3c621ff313ce2311e94a6f1b07719', 0, 2914646195023752381, 1798761000, false);
INSERT INTO tacet.messages VALUES (3931125000015, 1798674600, 1798717800, 0, 157, true, '\x901455a24c7975e3a9f227aadef0af86', NULL, '\x6580e43f1439995d8f5044d42869bf13f7f4317658f691427012379a0b0483ae12930b2c9e13a84066dcbd8b25496d5dafaf263aad33bee50cbffc96f4002ae7178ebb8c1b950ea34b607ba97d4ad9bd3b479809171a01730ea54c5387', 3, 0, 1799884200, false);
INSERT INTO tacet.messages VALUES (4028683502823, 1798674720, 1798717920, 0, 147, true, '\xfa8f0e419d5c77e1c6a68c7b1d9f3567', NULL, '\x03a866b86fd59e05c5664b2e5350ea5e4d201c4a4303fc7627b3e8f859042b8210b8664c48f3efbbb8b0bb148ca663a6c5ac2c51f33202eb9606715f4ec918684bbda3557e9865c40f667f90a220b1a39d50e1', 0, -392078967582197791, 1799884320, false);
INSERT INTO tacet.messages VALUES (3922200000002, 1798603200, 1798646400, -8376185641882398809, 180, true, '\x02344bd076868dfb7446b3e12ce2a791', NULL, '\x665b738addb09deb404d2122733356841ad72ab8044a3bacb75a5b09cdb3c6a009d7480ca4df12cca92f82c456ce0db9822c1535da1fd577e52798daf3531ecd1f01fe788ed02903546724df161f3d72ee4c0c3cbd28e6a1e8709fad10021c5458ba3cdd378e5cdad28f4adf635ff29d51487041', 5, 0, 1799812800, false);
INSERT INTO tacet.messages VALUES (3922200000004, 1798603200, 1798646400, 0, 182, true, '\x02344bd076868dfb7446b3e12ce2a791', NULL, '\xbefd6d7e18843f370c7961606f48bfc3b5af9984ecdea336f77f91bcf4bb187ce1966ea5ececd0eefe8bdead521101206ce11e493acdaad5b06031bb3cde97db42a4c239039ce05760ae46a2482b4e60d7797f7dab109e701aa7762e54d6b49943f1663dabfc4857c5d809665239f5186fb2d79414e9', 5, 0, 1799812800, true);


INSERT INTO tacet.records VALUES ('tier', '\xb05f664b19928002525b9c4e143c3cbe', NULL, 1, '\xfda1035065a557740a03e97410bb3d4ec27fae50bc5c78cf9c425aae4cfaea72f3e24e56b77152d0460c45b819c3f9f5c868658be2d1203afeef66549e86cb0d32260dd872a809a723b1d6a6076ab5706b35138900896ef2bbfb0915d70108128243d7ee087276005d7ef2380850a109ae79fed0312ced1b4b2b4ef0766e77203ef512ef940e713e8095da19047e297ce1680e8b795a515d6a218171c444f6b1990661e6296fcddef565bfadcaf5483556521b95a82377201dffd2ca2105cd1d6c3e79cd5ee149131766059648eefa114fd58ed8a5a422a4c1141adb8ac35d8dbe3624e80dd8bd4a359edb64df2ea73e14166b7a9498a9568bfcfd7eaf2f053bf82fcb9e113e', NULL);
INSERT INTO tacet.records VALUES ('user', '\xd0e9909ff2784abedf82af5e0542bde4', NULL, 1, '\xc5ca441ff00f5b5f079dba033551490724e168d8cf0cc33ac2c3cb8caa2dbaa1d2d8c92714bfb1e290e8516e3c3258eac0ab914e1f815443c7919f38eaf918c15717c6937aad60b925bdee291faadda0f7ca01020b870afd8850a8057528a124c1b97bc5ed9d3fb9a510ae37468575961bc8eb65699bccb5e360814206edeae990af00c9cb2c356c18dc55ad1ed30053e52efe65a3e3ab5d', NULL);
INSERT INTO tacet.records VALUES ('user', '\x58a5246ef0fa5f24a0571f595091c768', NULL, 1, '\x5de5a53af90865f8a35325dd57858be30349b73c87864fc3ac5ad48c6fde3f2b3cc9c67bf478883f68038a6804a7dd41ccc39fef767b39b28458ca859a01f7179e54b05ca093fbd3a55f5a3482de36cf52321038b00e5d7a02a35b5a40549c03a612df06f49b1a7ff9f4e93a4a66ba80e8980956eacaf85e5b26463f48eb887c0f7c592edb4e49b9d1bf036b86b609b107857ceb3be33b81a760906405fb457cbca7e341bccd8fd916c9475ba3cbcad4db477ab5e8b23043e2d218b08b8e171db11dde996234041ad6dfcdaa44a5d39e03e4ddcaa5ceb978468c76e036d7c769e57ec4c718cb9faeeeb179014418df85677c5f3b1c3cc95e7e07d3d89137f0d8b0a6586eba68cb52df8212d83d41', NULL);
INSERT INTO tacet.records VALUES ('user', '\xf26807370eb7f7308ba96954ceccebf2', NULL, 1, '\x6bbbaa7b75b096303db34a746cf305ae4536797329dd1e4d78a91ab0d1c71760f088cb15a62113e7c71af2211fcfc7806ab8049df8f281f21a9f42eff05052e1e2744767bbb2358ed11e6d0093ce50a1da8d50159acf6227eec51292431a548d56f68bd796c4324137640aeb6ce8332a9d80a082cbc317887f05d06bc47c7137024968229929caed051f22cc8211b5ad4826bd0a58834572489cda2f08e95397d90a41ebf42734f3c0d64d1fc20c52ce452086b6d5766358f432bc204eb8077c9d25a96cac280436e61878bdb87afe70098615', NULL);
INSERT INTO tacet.records VALUES ('token', '\x201dc823bf408ee5edd4d93ec7928a8b', '\xf26807370eb7f7308ba96954ceccebf2', 1, '\x59b72a7627bc68fbb7b9964efa891238520be44bc4ae754f7b94f9435026e4eea5dfaa4f1fb8e08ffeb7026c02c6f92de79bb780a081e875cfb185944109acace52252f45335837910509448c0250d1ca115e09a338acaf210f1d58d4b845e68f3191631a08257551c66a1cabcbca0585148e77acfcd9bf109e70a7f4a8e690752e3494a8e779d1c16a13646439fd8d1810772a00069a16661cd2543bc605882ae12d4a0ce00c00726b5b9a83b51c77d64f3678fb0b86cb614ed9dd92c80bada7de5ab007c23eb0e9778361ba1b0fac8252cbbd7b721b494df1ded1b1993494cb7ecd25bc887897241aa83c4c7cbc4ab296cf4fe95c4a852602e7c219161d0fbb0fb92408c2b115b4ca42598bba544d4bef64f472c2cf548', NULL);
INSERT INTO tacet.records VALUES ('user', '\x7175a794ea64ae32747a23de3cfcdc58', NULL, 1, '\xc1d72c62da8802184423399295a3f813332eabc6076350b77f45b01a17d1e5c24e975c834dfe63e434546fac3a82dfe49338cf78dc5e8c62796d87c3066f3153b130bbe0c02ea9697f9f39a6a76bc6b9fdcfed71cd412c1e90d9bc52ec1234d583ade6143761a46d3626c74f856ffba3034a43d5076774ef4f4132f84e04b917a771446cc0ab390f943dc21deca67c0b70cca51901c94aa8bcb1c0e67c937387c10a1e2aa52f8238c8eadba63f0438f133f8608d15163fcbc66d14b53607fda173ef6085e6af69324645222c7227a506efc43c876858ac8fd4b1', NULL);
INSERT INTO tacet.records VALUES ('user', '\x57d0a5e50f39a3c07b3f35eae991407b', NULL, 1, '\x54d85bc17a4250acc20ed125c2fc768ec53f2ef779ad485df0b0f8bea82de26be7b89cb640024ad5e465cad187aebd44dcdec4410393cf406aef7b3b7be0432dc4adb5fb9572a301d4e8dd700198fa0663aecb508dedf1c649a608026b4d931dea4ed83b296dcbecc941a588ee5a70d1d3772795f7bc24b6fa97bef0b8ba797d94fac073cb9c252c62481713eeb72f200b1c61c60b0f89714cbe9727d790f9fdcac8108fb85fb8acb4cf13d755dc4a0cfe17d8f4a52d844446e37dca0fa03b4ea6de9efaba1e83f50565e33365fe513b05a62861707ec77cf3e8c097774f40e1e41b3db6ea4953c5b5a82cc200814b60a69e3bd44360b5c2e24fad5176ee090a84fc15f3c6518b3e7d3c6837ae08cb09c2079cbc7b4d24832db73716f44b5e4fa2ee0390df0ac75004bff6406c34e6b801b018c49b7c59829ecacc713c9bd0a79433ec4ea99f80be6efe4ca3076bfeb9d577acf58fc1fba1b2391698d0e93eccb838c64c65709040fb9223aad4dd2e3d94b2349a96d0c7578c9ecdc95f9def68a35c075046629a98b04aa930970427cfcdfa7428875c151de5be88e6f8846a089b9db5fcd6d6dbfb203242a1085012041b32a587ae3d8d64136963d9c96c2bfc2436dc4f3d18561187326f1ee041bfa06f5c709081a9464908e42aff3fedfbffbb86cc7a91a518d73787416d9c17472433ff747beb5c7cbadd6fa98653b5092a0e82a2891cb2ad961b27d7680dd417d642172414ecc224a5921dbc18002501cc51e6bf88b65bdf56904bcb991c110b', NULL);
INSERT INTO tacet.records VALUES ('token', '\xb55f9dcf7327af18053137a2f728c0f2', '\x57d0a5e50f39a3c07b3f35eae991407b', 1, '\x7ec081cdf42ae6773904f2bfd834acf6a9295762f5ee007a8b13a2b6ff299156684af7fa25009c86a3dc8d56415d52f4fb9f5980064b2fe56abb66ab470d61f769a492c6519dbe4fff65bd9e875683831988bdbc7815470df998db92ff00eafa5b1500b7bcdd9c635b4155a9245cefb6962be00c2d696d266d6e84b835e4f12c4a2f58ffac6df38716f16a6276fcceae3f76473e2343bd3cae73e7209df510e6535f57ba11c86fdc94a9a90fd428fc2058d82364447894732c0ef32a8e5ee647820d4ae64547561a4517f43e77829417889cdaf77036289de38096e1321c67c944391172046fe690f1ca981d4759b7353de8db7dd8b82cda88e48ddb51838db20a8730a535ce0f273c1a524c2822a0d76cda0aa4147fbe3cb460f18de3bad5f240cf8ddeaf1620240cd893f6ad5dbe8f950c391eb5eff44a2ee0fba882d5b8bd28a86a19503434fd2be8cfbf65842ad09beb2a988d96836ee58b3623bdfab82bb1cb', NULL);
INSERT INTO tacet.records VALUES ('user', '\xdb78f271314ce6e7855ea428e92c05e7', NULL, 1, '\x9331580dda26b94387ae902061f423ff7b67f24e5a3893f2c5d251d39624ce1c43c6acd266aba5b946e3c8992eb7b7e4ceb1e9af26b159ca2c3122a1e8f9802d869d13d0165d197a1372678dc8b211fb7721cb73af691044a0796eb34def3f644a0294d9544ab106b72af58d9ef53acef021bd7e17fcdebd52e9222ea87c522b634f6646723da3c0c97422f2e5fed3885a1009c3b69299d93289d7b10d923c5e5f448e64553b27b79ee61f85b09304f0e4107791116f934306e35b87e6551169375c6c642f6d0a8efd70902308e0d2f84569e5bf22dbb12eb0a6edd8c0a5b513117344104e18e57197818b1601ec9cb27e2490b5a822fb2d0fba57fd4f9047797d333d7fe2b1be3765bf9f54cf75993a99bbbc7a7fc95037a2d87f61c8e2', NULL);
INSERT INTO tacet.records VALUES ('token', '\x032d44697e8b3c54d1fd1024ab9973c6', '\xdb78f271314ce6e7855ea428e92c05e7', 1, '\x33b5d5818e705bfe25dd8dc291989a2ea199ae93ad5876ed1fe45c0d774ff406dfd34bf05c6066eab8d89f5bc364477f38c6f2d30bb1612e7c7cbad7a62eba07ea7f44d17acb730f44c3e524b5f3627f33531eb02ef8c6dd7bcbd30eb4008e52fdb43933fd91a79213a12921b675cb28736b83acb022479fba04eb9e653e2b20219341c23532c6fbb780ec0bf88ab81b2d71c6625c9302fc1662fe828bb57a4a7f5c371c654adf8e577896153ef43ec1b85394cfbdfcb6d28e9e306c3e659df06a246543900a6224a0fba4ea895fe2a98771be1fede953b9598dd46247566aa49a43eef35211539592413611e5753c1dc9df1a01e7de0367c60cf1d80ad785422c0f73802bc61ba96d3d24ca5c746709a6a12ca666a8ab3084', NULL);
INSERT INTO tacet.records VALUES ('user', '\xb80c141b94a717e2d9071def81724c3c', NULL, 1, '\x0a70c65e77e9b94912111868bd8ee14c9ce77596f714bff92ad5a9cbb0bef0ba4cdaf25f29ff4637fb778067f3a668313b106f4ad08c53d808269d2b5bbc6e2fd1f13d7a9b92dbdc3a778145c7dd47db0a3311187724ca2f5f9c722496645ad8ee4350b79a596e2dc218b9de5eeec4fb872c046d3bf7e8a85dc98a5e86ff58e90b61eb39e86c014ee408bf67fa', NULL);
INSERT INTO tacet.records VALUES ('user', '\x47789ea219f7310dc423dfa6693602c1', NULL, 1, '\x5c068a01891c1cda39d2ab309e0df83169737cc9d5d3958ea01668520401aac7aa0851c0df50dad0408a1314d087a70dbbfed7160207e5b9536fa1515520101d375b81f09685eab64d4604ad3a6f6640e6d75a01a259c02414234e23366fdccee80b655dcf0a1d3be3f2c6facecc5c72d60541567b3fdc655f554bca9aab7433e288c31cb50ecf8695e1606f12edeccbb079e9c5cf05caadd73915ca18a7eedf1d194fcbd1af1ed3b3c3c6219e268f8054c59a7b5be929fe5553aec657373dbcb1673a21bfcaca0be538ce716fac794e9ee21df93443eb38d726b029db272e5abbe5e31f0e252ca006f898bb96764f093a8e535856a0c5df16e31aef1e45b3ed34783fdaab26513ca315fff0aaf6881b1d9547e9f7aff6f8e6d3d91890603249089a99b973ff4edd8268116e90ec427dfcb83b3240000ed033b9005aea09c2f8f24c4522678a81c7b6c4500c8b1613556ed688df905056a112aead63a5b3260193fefd880dbd4b75dc993013d7da80c33b693e2ea40fee40f858f76c9cb2c6c70a3118fdebb45fce3e74ab3e3ab5446214b85d01595539f150513bd2cb5fe0a6cf9913941878f6b0ffc449', NULL);
INSERT INTO tacet.records VALUES ('user', '\xeced44cab66c235c6205932536864234', NULL, 1, '\x29f5402c3f60b86cf3a53a25e07c28da981c4f76094101cfa0d91ed6c991205464537f2cdfb739127faafce4854d73fb73507a30e649b3033712d63d84c47cc9fce75a8dd647ad6ec361f1fbeea1429de3b982c173f9043401bfb38722d5d67f0d43872b0e740d3433cedfbbc4e158bf81a2f33029888948a76e713dcdaf189c54db1d6a91c14d6abf870d11ac73c43c414fe78e1ce871fcf38490c0fb342753f1e400ba2133567abc72ece1d35bd26c14e428d84d86c22aadba439340603b773490572ec242dc9fe9db2a00ca1a47401f148959cba5de9063a3236f3f31ad89bd3e9034fb56f560b02972fafd32202d15c6cd7892f69802c14858953f0eccf2faeb030e22448feff332376df571c9edb669fd0821600615d0cf4bc8f30cdc5cb2ce2eb8d32ec2471d9834eeb3961173c455a3c723b9106195f230527691b6c64ad33d6946a1050d1c9402b18eda9c2c43d24c308e7f00840f3be7797e3a2d2d6473001eaeee0a7a850d57f14abefe9f58a7f9c49a3a36a6fb5a04ce2726ba6649cc2184a698018b39259457fe5b3224d80e0d942ecbd475d7cfe14b417cde69a9fccf03ce1a984c3048bef780eba541cdfeb3036f5b83f9cf02a235afba6f73b84e3503b228813bad9e4738bd25d58d539f981002696684e8e1916f3a36ebdc1392f8202eda9da25d1cbd752a6d690f2e5230ce2a62680f77ff2183045aa2cdb03a4d974e3dc24ed6dd70868757d30eb84b27d00f219942c62a60cde72f105540e2f6325aa6227b', NULL);
INSERT INTO tacet.records VALUES ('token', '\x9eb69609c893ac0c257967435ec9cd89', '\xeced44cab66c235c6205932536864234', 1, '\x8ed705e2fb10ad0985cae4a69c97b46378924e93d2a9e11b798e5a621fb1e2631548c845b7866054649be06c5733a8ae268b0f784c0046a69898087fd6f48d9276f787f117749c24b96d55aa71ce21ad69a5a13d9061feffcf12bf45d9fddbf43bae31d26e7962565d1f8989916df1588fe9019e6fffbe8494086cf9b6d4050ff3f3cb4965d34b71d766a53b1fe7d51833753f530b8890708ec1eb690159f4d16f5ce76a3a3a004476b6b1f9c1a0d1b6cace205225cb862d5de9976dd8c12310159048f3a2c0f7389737261501372255cd0cd7c754708510f1ab27a69a5caba8f6f47cc8371ff4020fab948aa0faaa83f12b82c057591e7e6b7bd42989efa238d37888ee70f5b680cf43e4bde8a06f5bc24abf6e047a8a38adfea494', NULL);
INSERT INTO tacet.records VALUES ('user', '\xd3e41627dbfadd09368af86a8a98f228', NULL, 1, '\xde27470c4f5d81d2ddb89bb876d7f80f9cdbc388ea9e76df948f9a2945839e2f3b106a3a10012ab19bc1dc8e0e5ebc8c4566a5f10a99eb532e60bc7f95235456353f2294aad76a06d6b4e8328bba47a286df6318742c32123602be1b9805a0a06dc1d60b1afe39d2ef42422b3525f646538182b510772de1366c9038aedc67bd9b16fecc874da73fa7c8b08dc1cff9a1b4e1760f4fc1970289f075bb37c6b88b728e80a6f186bac82d918a0d1dbf1e30d3d16c50f52276f53d7022e3ef9c16ba47a9f5c196005fdc184a6d3ee42717be31d7250f', NULL);
INSERT INTO tacet.records VALUES ('token', '\x08def2ddae34f5d3fee57e3863367f5a', '\xd3e41627dbfadd09368af86a8a98f228', 1, '\xcf73fb558ef2f8fe6cd58320e6bde94ae8dc6100bd5fb6549f353a66d831ad03494c46baa408dbab42b4809aa8ea48e08708ec215086be6ef1ce083aa94fb23abde59ba9a8992c8e07086e182e0bd3eda4cebe9c7099ef84e0ec42abd775e893671d03d17b3f4672bb53a23b5aa1de01f1da01106b2fb13a49ca6793829dae9ae1a19b3d107544e768f880d1a4c75ab29bc33f4490e785be1551c3102393635f18b3517f8f5bb930ebb745e85bece5b123bd04c2a93da0f05b59c7bc3ec99bac0b01fc76aa9b01e4e85b12514d5f23f0b7099291361c17d4d1c80f8c1449e4f05efbcd2e6f21bd406ec3aeb3ab703e0ee0d1428408c046c6d12ab133a4a34360f3161b8c43cb4317ecd55426037538eb69546819499adddd00f642fc043da25506', NULL);
INSERT INTO tacet.records VALUES ('user', '\xae2e585634c30cafcfc461dcb4096493', NULL, 1, '\x4cf480f80d02c41da1ce97f89c0ae26992d5bfcac34afdf18af4c36ad158da685bd4c0f1cf9ca964b1b8f1419352d0bbc8381fe8b9f37d070663edfaba6e8f04f22f594dca23e0709b19227ae2f298d1e675750a2af65a86b79018c9555fda66f7149ee73f7c959171c949980fddcd390df99f078d0928b324a53d6590b037ddf31ad7f6cd07e1f50628ce985e0f865dd023586fbd4187869364d5cd08458d643c6fee05049cf8989537fb80b11b65375292a88f93648816b4641caaba7baf40f5d1f0e18ae060ce2603651afa94a6cedd42a43e2a241d75b6781c30c0aa34b9df142bd56ef3cfc2220a563931174d2ece63f12a4dae814d80b1ae5c2b2d', NULL);
INSERT INTO tacet.records VALUES ('owner', '\x02344bd076868dfb7446b3e12ce2a791', '\xf26807370eb7f7308ba96954ceccebf2', 1, '\x79186bb207d7edd54e62bfaaf88f085a6d2d3f64cff73127f72d0c364491ddcbce04da1676057179e45d97f8dc8655fe52a324d3652dafc8fc5f67e30e625568878b0560582b', NULL);
INSERT INTO tacet.records VALUES ('owner', '\x888dce69a856655c5fe4185eec1afed6', '\xdb78f271314ce6e7855ea428e92c05e7', 1, '\x88b623077bfe1e895ed07f882498544f72529ff26794496591cfbc198dafbf941839a2034089d19804088071c43dc004fdc5907bb61b45071f9d186f755137e1ec48aa00a25b', NULL);
INSERT INTO tacet.records VALUES ('owner', '\xad9ac0caba48a6742d30cf9b28387101', '\xb80c141b94a717e2d9071def81724c3c', 1, '\xeb4669b24855c29c9965f961dbce5f6eeb844291fa20b2c417e414c9f9c66f6490c505060912a30a73d2a25e0ecbc4a243834d3f367db95a188423cbee427ccebd865b56b638b17a5d', NULL);
INSERT INTO tacet.records VALUES ('acme', '\x535648a728ab5060ae007d7ebb4c5b61', NULL, 1, '\x9646976a3393dbed49695c77eeb2de5569b910ac79692cbe2c6ca5fda7a0c5cf0e968a3ee7cd35c30f85996c5d6b64985872af6a47bc9f3bf6eb18973100e437a8d866fcf8da567e4859d6deb4881063d6d583c44b6c083e6ff5a2ee0f07adc1cc10ab0d19936fdec3990604ddff45157faf0f5bd3b887eb7b1827fde5f4686d6d13e166a5f9f9a2989b961d28b12b47063f840764ed407b0405ad2b1488aac2eccef781cee64d091613e6cc3e36d27907598bf9aa77e16167d42e24ecf8ad230333d5895c9d9619e063f321db0ddd5bca2a6883de9ff8534959a30105f0565c0bf87028efeebefcad5800289bb87d3425087b5a9f435d80e67a4472612f8456dad0a50a9c0e6da20b622bbe288c474711e9c195b0adfc5e6ebe887603d33fa4c45ad5f4fd11956ef8d023bd98a06eac487cccf215b3939ede419215765a455103c4649298d1088c694862d472197a102c9dfc9972b758c1efbfafc58387894028bfcbcb7296e9abad85b681a7064e', NULL);
INSERT INTO tacet.records VALUES ('acme', '\xc6df713c24a97d146172a5d5d8e37fc3', NULL, 1, '\x0a0c23998bc3fd6bd5d26470b544f338a0af96761abe7011f8b7fef282a867fc91639bc3ed8d3e4eb9fd56e164a698d26b9b854d53c8688adfdd899352dde8f3d23e045b7f2d73fcb4bf54ca2ee512f5fec07363b18e2e814b9871eb9df03d3ff9699f04af04ce2929cedab7d20928f1f19c2906bb15fc9be9a09d534498610408a58039a1ee12e9e75d856292d65d41aff843fbca627a453b15471b3cd9de361f2b4093c17a875477fc9ac48900f931156bedf6399f6eff9734743d895fa18b17e3744a142f4977dde8ad03436d4b0e4573cdeb68009fe43a8d51c7bb819895c4b50c30100f89171bf41fdb8b2e8268c835ccdb98ee69a363d304be0f0e12f5160b9a41a4c26c7107e4b9e2ea8b57f693fb2ef961e7e32f7cea60664f40773c48f44510ca4c4d237b1f077a4a6c138c78650a44db07630a447ddc1316cbeb32a23e91287add82054883509969c899e58bc0ac039dff5d310b151a29e9def350add35f', NULL);
INSERT INTO tacet.records VALUES ('acme', '\x16093d4e6cb26df32a1be65b72dcd051', NULL, 1, '\x745e5013f21ca41b5cd6afacd8abbaa6f6657709d8fe82038e9418b21400987f1e2bef5308fb649ef63299ee15e9d463bfa295f0dd2f0108f463145133a3678d058ab07cd55a726d39b7b71e01129e42387159aa2256cfa78dfe6fb61ff38c0f84f067f0b14485961f83994c804daa4a44554d6e8bafa6f89603364af9c698cd7e5af4be7433a1d53c5f54bed4ccc98d64df2e355c04843c5bab4098b2ab4b3c34a8ece821433f6546c7a432c6f78a91a43067006855584ee2010db3b5ec4db92a71612c79cfa670cec6728d71ca286b9eaee2296c56f7bbad806d58e2f2a48fe78ec0b5d244bbe3bfeaf3e32e69ad690f4b2e0f65d41632ab6f5857c1e9f27af625b01a3a8201437bd0210b73fe7bafcee5c4f03553dfb7145bebf310050dfccc908ffe46b41329f0be2868911b1dbb48354672dfd68d62250a456d7fd71f261da9370e6686b536955d38d56cd8d125357523026e3d6397155011b99cc5aa94481491fd2c6bccb3cf30498055fe144d80ab07ecf50dfeeee3a57126edca1987917d59322f944a20a405131fc441d4381e6a5f3fc3a8744dbaee17ac3601f2c583eba9c53cd3e28567e588a80e462afd3867a8ee5817b9cb8012330dd895a7284e1ba73883a04539f9a8597c44cd1b7aba3fb20f05458b9c030d3468e485cd82428663947bbc8ef108cf16029135c95ccd9a399f9ce700fd0c2b5c85d8ee37e36f5b43d67d98e87b9ed00a7e4a8d800e896aed439450577bdbff9e76632052299979856c5a8800439da5f12864682c451f12b30735934d7ab7ac681da1b28785f70af0dbf0219db36c2ff8847bd40cbe41e6f23ec2df204e5fe6146d54444e97eb8ad9f2a6bd7e5fc24100841315457f33538da8d1ba5a756e0e2d1c13bd6ddd821d17c36d52469afc3891741dcc170851fee8e317e3df8f398004aa102598fc453aabd90ed533a599e994d7f5eb33269fa9143db8fbb192139239a31272681a730bde5f397b7ee5560f0e196944277752df7b46f67b41c2cf2371c61405044e6237826e8ca37b7ddf88767c0c3a20ca077a0e844e4babc95ddbe306f4b2e68b4c0bf268493a9decd2c1f6ab8be3979520131a7665d1f5e5497fc009688dd94ab97c4d55d6d4fcc2c98add8bbdd5bbf18abdf4affd3e46bbe0191974441b323b31aadeb567b3b9b0e31d8c5a39e4aa1ace7dd86289385323ce3a7d30dca2d1fccf748c3e1a599109831a7621ff9ab5256a8f43d2696897076a77ca81fcd260fe0d43f31e0e167f33fbb28da6a7436b81e21c02a0127aedeffab9220d1941e5e8dee24ee1e8e5bc37bae76d59ee03a78655b0c84a80f4b2b5d1161b1672f356c64a8bbbb64213b4b54eae3643f42b506a9cbbd4257a3c28ae9056c4b9bf5b5aaf004c62b5d5db6902d611748d8e6d285b606efb90ac0ea4346069ac591de0c86a1272a36c91d4933dd98c35376d96ae29ed804b47a00b6cde10758ebe0fc8e720f50bd182baa8738da41bb4546beaae54b26dca11b550734bcae3dfe0414ba04adc68908b6da3ee02e0a5edda1dfa1d281d99df09758d70f8b7d0434341837aa1aa859a691ced5f03db39488444c2e4e28bb2b30ec7a9366237212d4674422dee6dbbd957d1079d4a7a0b3bab4cbf2c9f7aa0d4739a12758d5ee03b3687080195fbbddcdcc6980fbb12bfa6fe33714a9319d3f25e35fc1eb9195ef2cdb1d770be4f9ec2e7dc712b356289f9ba0c9f639012aeb5eb7dfdd4eefd428d91c56d277138c2e60e2c971f481551e952663bc3fbc5b5cdebe66398ff6eaee3ff82fdae14eb875f5f9aac174c3a3b6ac5d81916f5cb0c1285ee5965be4922121d10caff00059ed9a6b433355ecd5fdd52b063fea1073f3deabbea111af1c478a2d227b982e1169c1d2d4c4f43f69e2a5b88f135490166ef8e51848eb34740ff4944ee38df6ed5fda239df2a6a070488b9a21c22972acdd78b0969a0fd61ca7961da7377f28ebf356cc46206cd06447e5a22fc7f2f3b927c9b4d0dcfab5f3f0ec6079eec3a1ccaf09cc8aeab6a25da084cff79f953f79ac516b4ae64ea2b2ffeb5b4e6c1314f58f55e1f834041ab900b633163f797aed449b5520aa570300e996d7b5c5d8e2fc05ec5b6a95777fca37e817ff340c07483ebd0434feca658307eb027d79fa9be925eeb324e4be2282fd9c0763e7d3d37b824ef19d7b63ec0f1798c5b7ac844e646bb6906a8891eb66d29c98c33bcd18570692bf68d18873e6137dd3e49904095a6b664b6a1a32a7adfbda75753687caf32585cf4d9042d90eb0092bad7ab4ecbfd7fb3c01d770c0eaaf59c4664d40562393fe88104516b113759c7d20eb2d719a726e92f1e7a55dffbe7bab1ca039bcf415fab35db2a9636ac11ae9247929f646bd4802af73d44013249b6f0ad131385837cbd174db2c6ed6d3d6e56b53b1bbdff4c0515e6d918a27bf4ad507b2ebb31c3ced7587cced652521524095b4c355fa94f3dc97f4fa33b2b6dd7f1cd5227a941e3d7b0db1ba15b163fb35b1379b47a63c08076b293c479a691435f7ca961e08fbbc116d69689154319adb5e039b9c7019db081db533cb612605baaec05fe0dcf336008b56163d20caa290244bffa2b63ed23f2b6ee7e3b9ff75ba71c4a19822907956f37021127fe822149bd1203a6cfd5a8a94267eb8003b8ddb40b55202f117d208c9e5d41fed65640868a590b76aab4e3aa9c7876ca0299472cf95854470f7c6b831caeea407644eae13154b629c9e0e67db8f244d5870791e2d19105a31ca969ef13fcd981d44b4cd39fe62ac50161e3ea990e3ffe0136cf1c0d89dfdf901c6be9c5b0431523d5d43d7c92d47ca0da2d51639dcc87f1ae33f1b69494e45ad1277a94c0a216a3041992eaa8f4bfe61a5edde1e59e4f702b8ba213f353096403b2c0cd04dbb4691fff8db0de2f134b9b60c950f63e3d8f7b022ee6439a07b32af28e80880adcde0298cc58cfcf0bf8ff6e9d910ad510a0f08afdd6f3a69f2d702be8120a3cabec17e37ef4486d7a0d15c7f29289abfaa9171d25282c36649531063806dc5fb7fda5fa234a6d8e51ba50587760955c6ae80549af4bf253fccbaa57d0140fd550231da24bb206100db8bded1285636a7ffa8f718bd4a81a573c354250ea2659abe6c4a55d4f6a003c88a3c6bf903b941dbd1ea17b7307a87e1cc90ac3dd5654eb808cb4e28b59547b163cd25c2f2358ae0a0eab4421d783aaa62a58302138c83a12b7063c231b10f982d261da20b71f97095d4b0d3777874bb70b121ac849f3214408c4c1cda8924a000cd787986f78b8dc6f76025113460bb9b95eed91d3d57bd3fb34385935d1a38204301a07b5ad816a697b661f8681e324970a379aa4de2a77ce837a74e8deba851327665ffcc3a8c2a02ca65b17e5905456264b82182781ea4b5d28207a8734dcbe62244fddc5ae44dba6b3c76a124575d7f5bd5ee60b9fcc6ec2dedc82287003ce63cae10d1598cbaff19ea81ad5ed5bed3172f125a010787c235904ebf4a24bcec1b9586744a3465f768cf94d67f9fad0965b11ec151ce075920ad608ed2b9db9ad1f90b1f59e6f909eb03aff5330e993df7c1729698a5e4138bdcec20c4cc63470380b078ef3b462da009a8f35fecfcdaaefae7de1a4435a276d29f1e496572016b5cf145e220dc59a1c91cdc047ba63e12d2412642940f7a62210d652cbb77db7863d1d30f26a27b119e4ba14f1dc360cef301f1f4cf9fde26cb2c2c02d9f975c6ed026bc0bd4d68fb4e29fff055b82f5030e4fe973011a604ad143ab48e13961bb9676e01d74f79f05a4cd139970b82a1b2f5acdcff070ff9d7e7c524f3ab8b5fe514d8e895723c7a83ea325a04b6bb51064d0e3a746df1370d634d0c28a2c83551eac42df5548d0d008b170e9aee89d05f6d48e45f36d77dc8238c18d794765410816dc142a7091caa771d29a0ced4ec56fb1ab4ab8a68d56d5aebe7eb9ea4618b14e2b15b7aea58b34f73a246dfbf5b8b3fa3fcc4ed38e0f5c61639880226b82e1b3910d7843f481c91c313375a6e5feb0bdc0d1750fd758c0d5534a1958e13e0dc0734d7b680640b0513b837227373c52b6e83e4f34e8403743481ea9692427e46451295d38de48dc2ac62e81c420300529c075fe0ef093de29f8af47a9abe5b6d32541d306bd1b4515a7378abd4aaba6a400dca687e1166b359ed01714f7e53b5ffbf2330ebd88f431ddb155316f6c525d127bc33f819434339b10d56bab94c26a77615e63f91b4a0ef367fac1540594b0616035d0d9fb20da33990e9077c783c66de8ac8fa21dd0fac9de0a091bc5bd8f6d24f716d1379fc5d84c46e2d11b6e69bcec56010998707d35a68a77b1f0c09b1075ff315a531eb058e4b72cd92e023ecf28f0737b68bed5767cb724e6762117d15afbbcbf5dd92e31fab301c7aac340003280afd04db108ef91c2463c8fc8d06c4f282e503769a35b579b5b0b8fc2f6ec3d0ce30db148fae60bd322e2381d5f1956b779c547bcda2b67bdca3ba7f06f7ad31c6ed2786f1e420ae1b34acee92f8b0a462ecaaf2b40d35e548762243d86acd43796ad8c4aaf528b39eaf85dc5ae6c1a', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x8d1bf983904fcfd651a99a4c34302124', NULL, 1, '\x05aa68cdfd27c406d6d5a5e8a89c36dfeffc0f9255736bde85c8581cf93e5c8de27c40f6f1fb4e74388390cb2351a30afb71c55ff8f0ef2a4a7a5c44202d6c1d4523bbce8ea60427e8c6a3bbfd54b6857d94b7e97e81838644154699eeb6b42ce66a9ffbffec056f299a4f6ac14da16effb9ddc7aab499bb85a30c65ec26035a45cbaf4f274bbb85e3f27afd', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xa4b16ea0df39d9a2fa3d07000988d2fa', NULL, 1, '\xccd90cee192889387d37ac5d8ce214ec6cd6e9141097f9d49aa551b0dafc16114dbb1ae4ddaef7fe37f3ee8354d63253bbcff09151ff15944f10713cd97dd8db9dc462ad90e6f648ea34f0080ad334528c7365b5f4f2b5f486199fcf4fc4f087ce5e715e5c7c3903912fb3ac0702bda0aaf8cbe180a76586bfce0eb67b351e9cd9ffd551d64f3792b5bc9c9387eac57a623de768d9aa8fda9dac9ddea47e33a1096f5a', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x9248b57882b7348624e480d541ec090e', NULL, 1, '\xb1a2ab84c88f5d53b18ebd013c7057d46eb09699c32c59420c4b67fbf3f7f4b2426097fbc9412fa10db03430387e7084ab4d04f98a4dc4e2511942d107e84c0aaae0955dd961fb357280bf35965e95e28d8f0d3965e9095853a79d1dc4b0ffba9c0e51ac57963313541b0c9da5a65b5fe6a270cfcbf9ba7d45263b0e702d545eb02c986182d77971b77556c4244b8d350fd306eed644c48ebfb9541c341bad9624c1986a9f3a59f9377db533f1ca06cb099a81f6dc4c52b51df6', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x45ca3fe03f8e6a72ed2419a52fbef8d9', NULL, 1, '\x502b5fc34c67a123e7b0c67dbf6aac79e6a8ab19b984fbc2b047b5833cd5e6a610246c75ed4adb69d1c057e3dc7603a3e607c89b8be5f3ec563857546d95f38bb1a77c45f1a5169a7249b509fa1735b9a8073ec7bd0500b5a7c3dc0a8707ef6e0bdfa914703e4e24bca08e59893913e4ce5f', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xd9c53e669f06caf6beb5b4fdbbe4fb20', NULL, 1, '\x95b28f17cc276f9eed7a3e0561df06851c273ddec1e5558d28121a7a6e31c96ca5259c6ef28f251891e1a6fce019449144bbf4870764924a5e846b0f7d116fabd89fe66a06bf13c26c707b595e8617ce568e9f3bccc468e9e612059dd54eba154f8db34c58bbba4acb7a1f87677ab986d6aeadca7276c666108809bf10018db715afeffbba9066fda816aa0cb1bb08fb', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x1c563812752342ccdbef317d1be870ea', NULL, 1, '\x04375b51b80d9a441b9a31898b46ff32dff1d6fd2a3f42ca3eeadc4a8f1da8b3e24fd3e2f487c74157bcdf18a3b92ca738bfe672a30c3f5288b806854d5d90c24ae6aab9a712d0d8f98030fbe0b8c3ad3ca46c2c05714655231681d7ac9d3d47dc0866b3b9ca3ff404d60ccc', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xe9c3e08ab859853cf038ad84cf3028d3', NULL, 1, '\xec40b473b96bcb03e93c31b87bec516418c5816c11c9c29e83075ea87429411c965824a380b3f70fd68635b6c502cf72356beb4b66078fe2cae35cc057212149d827b253bf8e0698a2b302b29cbf1a2a66be5a2357c14bf67fd20bb60d19dc1e2ab6183124a7c05562c0b0194188e96a6028', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xf0dd9fdc9bacd762e7e8d1b7d21e1314', NULL, 1, '\xb2bfa49f32fea22f05dd8f32441195056afaa216666b308c2820fb73f1fbcf0bb7c356621a904fe876c85d30e4a9923c82e6df64ca2cc67d6f54de5937c4ad2adb0d81fc7e47fcfb457ea38adc87cd03f9388ef3b60ebcbee9bff718b18d96e02d942b3e08241cd9fef62a45bdc84c9a6dce51c577a045cfe3ba90f2b73c09b6242bcaeaed48c8aed05dc4eb84dca7752e', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x3c6ed6ceb8a6f0082025b9cb95281caa', NULL, 1, '\xd181cd33c58c561f407ab6d21a752465a228ce7ab53c0cc365a4b922a71ce9e3475dcda3c6667c3aca246afc017891059037e6b6949f500c2a95f11f86c425608756ea066ec15bb0d1096e23b472bc424704d32c7e33d0c27a12bfc1304c55e88614421e47ea63c331321304cefcd209460d36d265f5d53d93c0369a5d8a3de02a6854b2df70c1e3b6f6d159a2f1995006e60552bed7cc6c76cf363e0d5002832f36b37c280c127562242075a0c9886ba6275ee3e89559af206a', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x16e183227df92588104fceac133e7907', NULL, 1, '\x63a3a3fc0db53b52dea3ae68ad4a43f4cfed077db8cdcadecdfdfa9b8c47e6416c1b154dce13e100dfa3f382adbf501a7a14ccd19b8ed9c947543726669f16282717b3b5082832672d5a4e6018921a5f37117fcd9bfe05d0d0a5ff1d2402c2f3bb7bdf7b8be152ddad66678310fd93d4bb1c41458c861d12907061ea6284906855583b58634545a05ba0cb4db8ab4514f37d6ac00f66ac7ea5e4ad2c67e326b81a5b42e8ba828fb962fd4fef1e6842bbd93eea065bf071574b5dcc9bb0', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x10ee2efdeb9b6037fcd8ddef7ce2aeeb', NULL, 1, '\xd02e69e03f963660e47dd013304dff7e4734f73eda5ff00821cf314fa4db5730db56c8f94cc665ba2487ac520698add5e183dce43bbf6f146cfe0b72dd81f412d79963fbd8a922c760e304dc359987fab6fc86627c5f952419be237e91b7495e21c9579536ba14afcae3853f85bae04e770d727b0cb9c24d25ff9b8aab5a87069d5688cdeb72ab8b0170d31ea0332b769edf34665b01ceb382ca83d15fa66e2f8d2f605172799e352a', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x6176273399719cf6c767454ffa204861', NULL, 1, '\x8a96fd6b3044b03632809044b35481c5bf3ac346a867f6b6994994b3bc78e60af7f82b5eac2ad4866f5a2f88d1be07ddc95ecd8943a2ae8fffc25c0a5c32aaf3faf71a117029962453f0ae6497e964f6b034b9a57caada5132e8c98ba0a04a88d09fc16506e7e3dc', NULL);
INSERT INTO tacet.records VALUES ('binding', '\x92ebf587e211ea5fb194d44db0547185', NULL, 1, '\x3fe7bcd6d070923fce9de80bf58c86470c61f73173a2564764f3ca173b045f982dd51f871a22c02f6122d2026a19627259433d0cb592769a7d6051c834942d9e1edaa1415cb3af829423b30b812261d39ba9e3aff2c62be5cd69e37ff0ee38cc4fe1114f4b1d2a48f064464cdd278c125f88b983ec43aeccdd9b2af357c75b0492aa84b9468d63ea65ebc30337c8a76b9952ae321cc8fed57a51d46be35e44d574d5f81b8d241c0cb0575a9d046c68357e55d8f32efeddb344090a24d77dfc9e7aa4a730d0e537c68871f32efa8e8f1eb5d6018c05eb829467b538cf8f8daf3d519ab13884bb70f5338ef811f8f282110eaaeee386ece04acddd590cd6a4e9082542a4295a9d3392f242b6ac48d7d1fb6c609d1337fad71ed84daacc5f142b20889c9af65e9c6374346b92a9fa651e5ad8790587f3be8405f08217d3ec52e8ef169e44d75610a9270ac385f3ca41e9f776259a5d631c3be9647a4db014e9900cd9ff3db8155dbee5b6dac8b9681a006bec3b8158074af22c9c2ecbaa1e59ff21ea0e868654834be2739e625d6077dbf6759c7fcf46d478f0d599602efc1fc22ad28030ba63793107475bbbf2c59ec216486ec4b053848575f10361c9fe9fed1945a3646dd1eb31f1ee58db9620bff9727deb04965781041723cbde0de238da5353cc4223ff815fb0e83057854f2478ce17b24eb1e2d268cf09eb7acbc47fb63b7312a1ff7de2fe4725716f91247fcda165b9d6c4ab01b31f1479fb0cb6155555117957f7cb7dba100161387c82d335093c0b44c6c960c9a024348e64aaffdf4071e0c67229cd8041b9964543b5d0a49d8d47ff10c1efc64543d7772f2be76aea8390de7fd15856eb411268680775b3b979363b4f39d03f10c74e3ac1c26b5e648aed50742f1523d54ba28eb57e6ba6316d3e0e8d55e49d78218597067c79925fb30fdaeb6468c3e2554734cb6d7303907d4648db913da453bab4e397cb082dbb7bb0046d74dc24daf81c2365d86ba35ebd3bd53b9b8fc2a19b5278862bf64a80b416970c00fdc4a83e4be854cf14d454e597f0000e90da48f34f6ca55ce9da6467aa288fe67a4a0f02310526c319f95f10b601681a332c58d321546b3da77dfcc2bb9f37187aebf8605b5d35f6e0cb5ff541edd24b3c93989e18e1f324b484cd6e923d8edb577ed8eb1033e8df2728795d31f0fb0aceadd3bc7c0c85fd4800f48e3d9ccc999292dd7f9777a90a3f38e9da5fbc29cf026f4af81e9eb1a49eac55ff582fe07f91839071828fe116f8169a98be72be5007d10f9a8b63b14b839813b84b2764d36d78d26d9a6605c5fb1da9d243521b6e42290fc5d68cf7921d2b81f8332b7d9478bf786709de681378d2c3a094832662a36a31ac5081b6ab385d2342da273916365c9545db896124284f93d0665e35e337ce0d2ac5732641e321d10a97f43fce24ec9199f0151b109d2a8a882b989545ee6ac2576b3f765042dff044fda3a1289d29a235e7cfcee73a5687b3cd6b53448fe89f3e4a0a712e14cd468ebf87c2b84020e7dc70e814e1f24f61679079a95eeb1f292e85c1afe40f20f06a97154c4c58763342907c7670d7a9571bebc9ef3c637013891c3fd995c0488371c9b019138d73d63185dddda738a53adbb3996e77abcdd3e2329af4617fea66e102c9a14e964db0a866d60beb5b1d5c2eeaf8120a8035ce52cdc69e64e88c3bc707a348cf0b35a97697ed5362a986aafd27077714e383f8c0a3152bd8e786703c7e9dd2a626dc578e810084cbbc30c04c168e118d5fefaf7d4d75582b76cd6c0ab12bed1ff1a020337f150176c5e06119cf56c8dbae73e97c0c9e766be76ca7f77c7ac71e45807349b05d88cd9fb8ffb34db63721d117cc9dbc004b6e9a0c83c870795bd07fe7b8b9601152eb999efdb45f99676a629a67188255d2a1acaa448765528e4993aaac6065a9cfaf25d24a4683', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x63f959dfac463dff110c7148eab15c3d', NULL, 1, '\xffb1c19684a99ef8f0514d3ff4da8f2b2925e5eb1dbe1415e2d17c9bfb33ce7b8aeca7a4e3596a1360507dbf6e9c3aba345d80dd06c2f07b59c453cc698b3a90f299241a01343dee11716ace7a7b689c0f2b29953d9f6e57be74c1713b6efb5e7d5abefc52ea1ee3512d62c01f7911e2149c735e1a1f70ff60176589e766c425dc8d6cd39c0acca27b4c25ae084ab8dd28e66f666208699c47f69d28a2a5bf7f1b93e258bc0a68ffcdb2b47938a8406fe6db884d913728813ad2d7c8e2ed0296e35ad13caf0cfde47e0be8b303301d201491566f8cee606c6c18bf', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x2d497130f04e99e1d4bddfe6df3289d1', NULL, 1, '\x2a54956b779dba8b38546762d85ac018c8099a18ab4f8f58d2a9620713942d53f96f615eb76eba92d98b93402f82349fbb09fe52b034d54ef567d964af03fff22e5f47eb90f933252b3a8c74784ef1e2d4372e72d3d0c6f25381820cd488772e22903d182133de3e9fb98d7e4c6049dc5668395bc8dae86dfdb33c8683a6c163d2db324c2cb0549f1a701c6be09ce7c9d91617b7a5eeda7df2c3beeff32c', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x0a40ab75b5dfb6b29343098c9c2dfcc9', NULL, 1, '\xef8ee29885da6409503b77f7aa1bb6d9c02445b43529d510eb0d8c6ce9ff3ce1806ecf7bbc751cdf50c9bf1632ede8a983ce5154d1f5a2b26614f2058e4b62c072ecac678cce9fe24b1c89d207a2506ffe4a963205da894b08b574226d2b639f118efab86a8c4da0a8adb972a5125fccf36ba235e022b014f640dede179d9916103eb5393b81546966a8af9fcf72dd4bd9c170f057909a8e4c758464414c9cb2', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xcecfdddd50cfe12c6317e3eb38b046c3', NULL, 1, '\x07d817a07e1d425e861b01a921a13a34a8ac08df0741e70722a99787b342885207fadce692cd400dd1c9798a19d2f2cf087832cbcc470ae0aed323e60ef17154c36c4a48a34bd9dbf5a57594cbcf1670ea2f327bbfe3e5226c03a320cb595c3edf2fe68524797ff560d16073d6525df2bb2ef48c1fc998bb061f4b64452b8b09731efe034be59e0855e9c4b07d0487860b7117b38ff739e5cffd3598f33ba6313073b4aeb46dd957fa2b7126c353b8d66b941b2cde9f9a8e6e141a63fd9051ec32861bdaa5c4c1c721e1c31ab196718e410560f0a60f89205093a5', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x1f71956aa37bde98db01848d0e05b0c4', NULL, 1, '\x41d827914ddec0cf9c431381f4091e41beeccb1352b4ded1c34e3879b9e0439f0fd906538e8fe14f1701b7d554694872c50218d45bbd3595575abd27711a92c0a956adcd90e53bf1d505c493e7cc0e482ea3821bd8dcea6950194c8dfc2b4d039b1f789fc675c5dd838dd92a3bdf9cf69111d64c5262b03e64cf6a576f87a7c8f578c40aa391cf93892fed9d47c7f6db443ba10b7109f41ab7320a0fd448', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x71c5193aba90102d6535d5615d1365a4', NULL, 1, '\xcc136ece50204f5f29fb1b47bef43c40e859b002e1a52fcd88cf956a188492be1c626024b17e1c7e51fbde1056211529c51b9a201630b94df69bd4c836eeca07a5ed96f22fbb67908d100fe42a09ddc2c824b187c4cef15be9984800a6ade70107f9f8b8d4687523afdc8d0c137f3c2c7256193a8a288b6dd666134b8a475cdbdb5ac623acb29227bf3ab255f8234a91c78e80ef5b8df7b5316b408f52088e14', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xf1a79902b54837751cc9aa39bb5cab9f', NULL, 1, '\x0977ca5e515136d7447c6738da64d264376e42bf8c14614a1ccabe1844b2f5761ff611d237a444d7fee45701102e4cf6710e3d925f700b2eca178d7f42f7a362d112b9c4ba1b306721fab9151b5b724b3ed692e1cfcbd5097d5166696c7a06102a6dc8f2371993de0a76093292590efd03f2b7f335e1540d88b30f60d6a34899ce6ed1ee33ecefebc928d0afaada368ef8d123bf9cbacd13eb8721', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x2737835f0eb6767a4e3a2671023acffe', NULL, 1, '\xac7b670814025057f7c9032b07cacff77a5dde67c3ac2a27ead948cea06535ea3ac4e18abdcae09900acb5b07acece291d94149d198fb26ae179596892e232f72022081a2400d64aeb547939ad4d3a81e641a081ab29ed4589062b67fb9f4c1c7b482927db08a39abc420064919a0e4c316f0b452df4471627180340195964d0cdaf1849010ec026fec7b12023d960c91edc89c57094f0e314749eb736ac8a07c757bd95161a5562e3b3dba20658a8001ee26c3c80fc6164149b6f', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x191650e80d859f0fd4fa50e639448d2c', NULL, 1, '\xcda3c1ceaca8c9367eb72cc63d27d39ce106771c011c4b552e7e8f899cc78221849ae2c528a9fc9ec4421876260ad65a9cbf00470d09a8f9ca89c5132e7a788e6194d0c1ffe328021175de11d416e74aeb079fa3d8212f0d3a7967931fb09549a2c5e74d6ad4b4cd2eb284587df48dd3257804fff96ed6be916cb87557528e', NULL);
INSERT INTO tacet.records VALUES ('channel', '\x2872e7459c55acbd09b73ae69c915556', NULL, 1, '\x0d646b6fc2a2372dc460939eff9b9f02c6f0658e222e15dde236413a6ff9e1a3d7e4739ecf75bac43e5eb064e50e6afcf12aae292695e19e12bd39b5b33391a1c7d94247c70c6b26137a39238c9e70bd38e5217b91e90970dacf5807d80bec31ad1e533dc7ddb0f9d66566bde8f072a856022f858090048fbb5ad5236e77da99baea30820d90b7d73059507593cd0a586d3044d834cc2ab704257908ff6d367c18911e8566c2d7657ecfe447c33559c4418404cbd1f00a7c03c70df257ab77afaa508acf443c947db4b8d75a55f2a0ab09d08f71ec29c79a42c10fe41e76f870326b02f18b97df2a89ea1ad62d82e592f93e14467a9c91e3cdffedcb669c054439cdc3de2453780cd94aecfefeafd3d80d92f4e110b4cc683a73becbb178f06100c11700c6a7d41d9c0c216db0bd268666148452c1c4f32aacbf501227f3c430f4bf0a0b698383820e3f7e445ff61eb52a9dabadd2b1c7c7516474dd73d74077', NULL);
INSERT INTO tacet.records VALUES ('channel', '\x396ac4044159138d7bb031cf531e2801', NULL, 1, '\x65742f5f940e92956f7066e32098a35235adff616fc691b2e52c2415bb80ddfe512ef921a3b5f38552ca22eed0aab13adb3bfd811f7f1aaa368a9624720ef2e0b981affd9f39627cd0a078b3985f36e7ae90659da25cf17aabd40e8dcdf2d4ad0d249996f099b57dd4dfa6dd7828ed1d8930388b72370a4015fb3a6ec81b966875bba38dde16c09d349bdb28a604f8efced1982c4120a05bc4b5411a6f3613ab70227ffde583de0ad7325db534e02a1981711caf6b476ecdc0f548001e82a43b6fc6bda2c8dbc08975193caec1d62dcf044cfc56cbd8c76b3aff736180fc981ef703b752aee3dba9101bb4f1479455ba8f67b270ab1630203cc6b10f3e6d83b649b0c588160df73d8f2c0e6c01291212a842185310dd800289388bfad1a0df185564165e52d06b82cd1dc2385ab578af7b8fb5eec3f340609cf4e197c37d468f7b64122ae4c71d2880b4aa035bdde24ed7474d9f62775ade40388d1776943f5ef197938e94f378a5cd1d418817e829ee341eb7713ed905440ff49117b2ced530c07bdf43284f8d573d9f4a6288e8e0faab1a7ee230ee8c3718f42e3167d2', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x7dbacb811c81c25cac56f7c9dc9a27eb', NULL, 1, '\x6d15d640c11af070eb07b9a89d8e769d01bf641ed5318579e1032182b40643a4bfd6cdd801a13f7c82f069cfce00611f1ec9bc784a098ee9fa2d100abb1e5e5a8ffb9e92222cffa0d8b094381b3dd91f78d7151fa00ea1490bb6854a7c4b8bab2ef65356f436ab16460d35af36c5f4a366d0d5a5662119bf0b0d83', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x6e57df552678f90737209593e346e4b7', NULL, 1, '\x52e68ae4cd8dc4dcaa91f4b465c9c09ce868b994acd9f387a708d6ee6a5fd5857ee5ed38cfc154ad3ad969e47a807a309af5635f81fb73fb2e896dd730576efe9a401a7fe52186548bae4aee8cdf0c13142d4effde24a22129e57b5e8e0ec3d5a6f296eef8791a94ae5e0d6d3f2c7a478d8f60f8e52eba11f1e44095edb999c42757c2', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x1d04d32465bb38ab526c4a84c3c0b685', NULL, 1, '\x4da23064fc4dd76c84bdc4bdc44db3336d0eee102f729a0667de68027c45c3b3f6ba677364d4ba809fc4d0a2ea28949614e48748ca717dfef7fde20f6d27b43debe6d9e4ebb879015276071bd303be4f2d986424b3fd3fc9b38c8a814df953df401dbb3d5878687eb19b2c55ec3692cdff43468bdc441ae38836da5681a72ef4253ed7311f2af70cd678f25ab4727fbd', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x515dfe612735b4695983a8b465689f8e', NULL, 1, '\xe3fae4902bd4808f27f847a712556f0618d83fe3ca0c07cb37daa5bf7958ed819862951f202737e2703e555021b5ce936fbb1ebbc150f35f19b595d325b39471da40b6dd6ea5c1d87bc9ea5216ca4fd7ce81501b52a527b544e73201cc9cfc5998afb434b9c7b1603391c0ee', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x5792a39f324f6704593c099384a1da6c', NULL, 1, '\xbd07007144e449cbd44023ce6c33466c81e80bd0321ec7349efb3dceb0c1d460e9db64fac8a11602242710af1552afaf468a74c11b20d6d696f4442e9014757fe38a1e4528fc4e4023c1e2e39420676d88a29bd99b0da10e8aa6b21e57b53a9b2e373a154b046575b68fdd5c31170cfa04eddcf315734e7c5c5ea700d00372dfa138f7418f793cd41b8b3655ae14a465a78432d87e6c3bff2d7ffd4dc6bea0adbf0e205e95e4e3af', NULL);
INSERT INTO tacet.records VALUES ('health', '\xce27bfc3bcb777aa38eb6a04de4aa96a', NULL, 1, '\x7e7da2b0790173c34e4bf708b247f904648f8fd0601f9eadc54b4717d6a9d20eb570edf36a89d4872a99d223d4eca316e259cce90a23fa212d7da36dc41e92430a7e6b5490395876c9468cc0bb3aaf759b795acb091654e11188ca10ce7d89581a9c576d87076404f1c227b9b394af26dcc05bf10121cdf53aa58b3a75596da7a8b5bf90f4a196a92a5d0a4ac17d4e90ea4673c6d8704fc7672acb94089b31f62f40fdb8786d60d34d21500e6543b93f89a1420b3e69be3eab8a69bea683a02bfda73c036deef97fa4d22a6dc28dddfd71cede5cdee0bbb424d7f57bc41c7842cadf40c3f428eaddff1319d71c067930c07157755eb26b9bdbc70054439f27f29c865f113cafa224', NULL);
INSERT INTO tacet.records VALUES ('health', '\x8af0d7399a065bb4a632141594973c46', NULL, 1, '\xcc67641a8a94885e9adb3672d0bbc597e2c56222c56eb2fafc0ec97d9253e2e1a181e4b660ed515433d2be82960c314e82a621737bc86fbc5a5d90de7bd82a344d56e241ab395025bb592c00bd8373b36429674036308838535518662e6f892953443185ff8f777f562fcd995d5d1dfbddb512e520282e7d2fe41e64fcd9139d247ba38ba0209b0a78cfc498bccdf11139fcbe22a37286dd6bcff99af96e9b10ade68a3505bc402638c9b987bb11a65af45936ce2e3ab21247b173cb7c474a262367889b664b266ac5d229a9230958553396760f5bc24ca3b1da1fe81d1f181f84ef4cacaaeaafc379ee399c914fa9db6e3a26f590d337eeac50aed8caa350f59ddab3561bfbe9', NULL);
INSERT INTO tacet.records VALUES ('health', '\x076751ba3dc804d5c694240ca07e0ffd', NULL, 1, '\xc91434874910a84fd247daec99f766e73a2175065c6dfa0853500ad0df24692c70b18a0e18fc21277b8ae22076ba534b8afc4fa3a05d57e416bee9b90f822cb55de70476977ff2efd2a3acbfb3adfc8b00ba6e12014c3bb1c5d1d58a46b24bc3cd68e4dddf5c5dc95e72461aa2c7e3f2677f6a1ccd2274ad7cc7fd47e40cb759b4e5d77f7637e04f39c8042298c91161f63efa978fe897ac65573be74df831ceebefa3559330788caa75140d595583ebf7be9915b1c92dd6dbeb69633c8fa0686edf263b4b8e6929f5c2236810aabd71d8b55135bc2d45823ad95e8a8969d6b6c9096d820d', NULL);
INSERT INTO tacet.records VALUES ('health', '\xce6639c523e30d82fcbf50b8ef10b49d', NULL, 1, '\x9e78de9c4dd8ee3a1b8a31b0700d0366e3da96defcc807027e2cc3dad11c990b4d136f76cff2330f449536a39af15186649ead5e28538eac01f58ab90b435dda943589a6c5211f58ba101f5d39e8b5ab54517a346ddc61b7c82026248106e128ae572de4721f9e5b8ae53ea585554efe4f99ba4429996d1099c40d2bb0cdd1280bcd1093651baacffdea076aa056c10e9b4ab8bab4b572b56fbce553c07d', NULL);
INSERT INTO tacet.records VALUES ('health', '\x4b07075a4046d8a94c85a96ceac38928', NULL, 1, '\xa1fbb989695df242829a0446defef813d71369af728de63a68a12a4972e2361bcd0e4fbc917de43df3472804117b2fcc5930f11a5b1a1ae91f46cdaeee5b1d101721d26570bd90d807604f69d0d276ad9dab3e6fe2edf81f13a15f93768e8d72d8a0a00700bb86b0b6f3d3b1d0c12bdccba753af4daa6f3c7f1b832f652421721e54acb69d847e071678be2fa86acae5d7945f612564a5b4186efa34b1d187eb80c9dd6eb5a61962213587cdcac02a7eb0db40ca15f4d79322b2be650da6', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x9affe44e446590f7371992478d79bc65', NULL, 1, '\x030c3956d79b4788cf16cb316ede60d75a3c513c5f84abcb066dd01a50a5b66afe160e195ccd3f7f419c815357f81543dc0a8f5ed6ed6c60533d502255eaa38cbb6699b85fb46a67776697179ed68c0c50f6d521da7d8cc6ff3171919df1a4ccc94e87f798b243e632e40898a7fc80d55823a0c39174656a6e03402af49bf73d9c', NULL);
INSERT INTO tacet.records VALUES ('browser', '\x1dbc54e4515cb2861ccad8f9662e29c3', NULL, 1, '\x720119319cd8c5719bfcfc8caf4f1158cccdf652c9a97bd409a6801247efd99acc6d2fd92a6eeea78334c06adb07ff19c4b37333f581b0c2a0642b2566194053e8b32b9fde944beeb5e2be40e458bdde1293332f3d0d01deb8549d0f02d4c967bbae0663f5aa274a240299dbb685be00e584cea316ea9485a3972c8fc62f2f4eac7e883838e5352594ff23cbd45756bb1d2bcc74aaa971a9aeb759e3c9500b96109dae6589d67771a1b7cef0796fd0c929aee11c58401c6b17b0d6eaa58e05b3eefd89fd69bb835e6ea773dc93e9a3c29ebb41b3bbf0322ab44ee9cda95ac48e08dc516888c715ea276d84b7bca9af557aef35f6b98e0735981a25b27f0022f676c5e2f83254517a78aefc63758cdc37f58ca48e4af1c888c1e93fc01d88bbdd4533f4f3ead403574c577c34ca3f78b0c86a6925c4d8c17f746ded5d9b1f3ab5f5671c2ddeacca18cae15d20dc3e2794c72c0f1470f260ea13231a71df583bad45865fba6cb57cf1999787b0c4ce2b00b1b0aa344fc22da3ffe0b04a28fc9bffe7e91e55a39496f46226fa7b09de758ea8dbe6a0c6433540799f502d9e18e060b4aa69e91efb1b443fa8fb3b3a4834a1c5905cfe3e6ee4398d4ca5834fcd375dca0a34a67ca4d83891f2fe5a21c3b0713af48c4d2da5e943880bcd8dae36a99b3964ea7c7159d2131a844a2e', NULL);
INSERT INTO tacet.records VALUES ('revocation', '\xb588e6f927b89aaea53793a5e8375f98', NULL, 1, '\x46f0c2e95df2179d1c0ef980d49258365595c90171690bdcd769a425fdb2ca4e1b330a69ed913711b7cf7d3d36bf83123e', NULL);


INSERT INTO tacet.revision VALUES (1, 1);


INSERT INTO tacet.scheduled OVERRIDING SYSTEM VALUE VALUES ('#3922200000005', 1, 1798711200, -4610520815335827631, 227, '\x02344bd076868dfb7446b3e12ce2a791', '\x436774d89f3e519c126ab19d084bad071cc945314a6db7047a771cb72b529d7550786faa00816e20075bc4b88c94a1029572bc41e588f32f79d4bf4c102d569738100851a991e1b1deae3d9f12070751048a605880f4c7f77d3a3d56bfb53ab4a264875a84ee001aa202e87d2cd34e09fbb846731a51845e74e733ab244497bbc93a5adf75100e99a282869701693f4637298aa16c54ddb035db4539c5653dacecaadc', 1, 0, NULL);
INSERT INTO tacet.scheduled OVERRIDING SYSTEM VALUE VALUES ('#3931125000008', 2, 1798761000, 6460500842500359153, 226, '\x889126e5301c88499e984c3b31fbb078', '\x128fb4c56e79220520cfac8f0b246199203cc0640d733561059c4b36974d6a16ff2e90d050bccd28b29b6ecfbb6cba6d49b6d0ad6301d8dd4433bec6e391d5e7e49be0e61be60cb85f39f74c3440ded7f054c87205ad6e382a45df49753eef66bf69352bb409db2a8330e4ee185d66967556bc7a8c96e0e8c00be84d742ab1c60cc64de42bf034ab65d5b942c9d0f58c68289ad8e2a50517d4a8f44dae1f4eadec92', 1, 0, NULL);


SELECT pg_catalog.setval('tacet.holders_version_seq', 9, true);


SELECT pg_catalog.setval('tacet.scheduled_arrival_seq', 2, true);


ALTER TABLE ONLY tacet.aliases
    ADD CONSTRAINT aliases_pkey PRIMARY KEY (id);


ALTER TABLE ONLY tacet.done
    ADD CONSTRAINT done_pkey PRIMARY KEY (step);


ALTER TABLE ONLY tacet.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (tag);


ALTER TABLE ONLY tacet.holders
    ADD CONSTRAINT holders_pkey PRIMARY KEY (holder, version);


ALTER TABLE ONLY tacet.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (seq);


ALTER TABLE ONLY tacet.passing
    ADD CONSTRAINT passing_pkey PRIMARY KEY (seq);


ALTER TABLE ONLY tacet.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (node, batch);


ALTER TABLE ONLY tacet.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (key, kind);


ALTER TABLE ONLY tacet.scheduled
    ADD CONSTRAINT scheduled_pkey PRIMARY KEY (id);


CREATE INDEX aliases_seq_idx ON tacet.aliases USING btree (seq);


CREATE INDEX endpoints_last_read_idx ON tacet.endpoints USING btree (last_read);


CREATE INDEX endpoints_seq_idx ON tacet.endpoints USING btree (seq);


CREATE INDEX head_version_idx ON tacet.head USING btree (version);


CREATE INDEX messages_expires_idx ON tacet.messages USING btree (expires) WHERE (pool <> 5);


CREATE INDEX messages_kept_until_idx ON tacet.messages USING btree (kept_until) WHERE (pool = 5);


CREATE INDEX messages_label_idx ON tacet.messages USING btree (label) WHERE (label <> 0);


CREATE INDEX messages_seq_idx ON tacet.messages USING btree (seq) WHERE (pool = 3);


CREATE INDEX messages_tag_seq_idx ON tacet.messages USING btree (tag, seq);


CREATE INDEX messages_tag_seq_idx1 ON tacet.messages USING btree (tag, seq) WHERE (pool = 5);


CREATE INDEX messages_time_seq_idx ON tacet.messages USING btree ("time", seq) WHERE (pool = 5);


CREATE INDEX records_kind_revision_idx ON tacet.records USING btree (kind, revision);


CREATE INDEX records_parent_idx ON tacet.records USING btree (parent) WHERE (parent IS NOT NULL);


CREATE INDEX records_removed_idx ON tacet.records USING btree (removed) WHERE (removed IS NOT NULL);


CREATE INDEX scheduled_due_arrival_idx ON tacet.scheduled USING btree (due, arrival);


CREATE INDEX scheduled_tag_due_id_idx ON tacet.scheduled USING btree (tag, due, id);


CREATE INDEX scheduled_tag_sequence_idx ON tacet.scheduled USING btree (tag, sequence);


-- PostgreSQL database dump complete
