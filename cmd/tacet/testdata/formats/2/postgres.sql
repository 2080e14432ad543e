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


CREATE PROCEDURE tacet.resume(IN seen bigint, IN tags bytea[], IN places bigint[], IN moment bigint, IN today bigint)
    LANGUAGE plpgsql
    AS $$
DECLARE
	h tacet.head;
	reading record;
	lost_end bigint := coalesce(nullif(seen, 0), tacet.clock_floor(moment + 1));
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


INSERT INTO tacet.aliases VALUES ('#3911325000010', 3911325000012);
INSERT INTO tacet.aliases VALUES ('#3911325000011', 4012221468372);
INSERT INTO tacet.aliases VALUES ('#3911325000015', 4012221468372);


INSERT INTO tacet.done VALUES ('bootstrap phone');


INSERT INTO tacet.endpoints VALUES ('\x1eca28ff7d547ea1f26f026d2bf9a979', 20816, 0, 0, 0);
INSERT INTO tacet.endpoints VALUES ('\x90aea44d39214a8542e37151b198296e', 20816, 0, 0, 0);
INSERT INTO tacet.endpoints VALUES ('\x9d8de91c0877e6e3dcfa404daf76f95f', 20816, 0, 0, 0);
INSERT INTO tacet.endpoints VALUES ('\xa4a5fa998bf0e2c12af26d0c222d2157', 20816, 0, 0, 0);
INSERT INTO tacet.endpoints VALUES ('\xc802080c957ecd6be2d068bbcb3be9fc', 20816, 0, 0, 0);
INSERT INTO tacet.endpoints VALUES ('\x59a81addc26c7da16e8112d1a7496b20', 20815, 0, 3902400000001, 1);


INSERT INTO tacet.format VALUES (2, '\x11def139d0e0837a2150cccbadfc55bc87886313d3fa275732bd32f6b3a72d93');


INSERT INTO tacet.head VALUES (4012221468372, 21, 15, 3398, 2, 1798552800, '{"superseded": 1}', 1);


INSERT INTO tacet.history VALUES (4012221468372, 3911400125000, 0);


INSERT INTO tacet.holders OVERRIDING SYSTEM VALUE VALUES (-6582579742947351871, 214, 2);
INSERT INTO tacet.holders OVERRIDING SYSTEM VALUE VALUES (-8021293234722354555, 223, 3);
INSERT INTO tacet.holders OVERRIDING SYSTEM VALUE VALUES (1, 2135, 4);
INSERT INTO tacet.holders OVERRIDING SYSTEM VALUE VALUES (3, 317, 5);
INSERT INTO tacet.holders OVERRIDING SYSTEM VALUE VALUES (2218630844217851553, 147, 6);
INSERT INTO tacet.holders OVERRIDING SYSTEM VALUE VALUES (5, 362, 9);


INSERT INTO tacet.intact VALUES ('757');


INSERT INTO tacet.messages VALUES (3911325000005, 1798516200, 1798689000, 0, 354, false, '\x700baa9b3aec009b2dd552603765ecfa', NULL, '\x90d38df1a1cbec2f608aba56989acb80574478f0fd9d36cd89b904e2027575e5a5d8d718a4cf204532456e3b7fa7798906036247d0662f8d71df144d792ae6211a8de9748c639c138a95dce2b76938b3dcce43262eee2b3c9a7707753359599ed38e2619200a444370a126690910b8d1a18c82fe732607dd6ccf452c783543856a67bd192510943d01210fd6abcaf679194592c8a812749d5bdb65b0eac58906e8adf36cd123ba355b9f1c644487bb6e57bf9dcc24a1431fceb191780ab5037aba3fb52c679b34dc7b830d7d1806837f3b6d25ad735bf5135b01a8a13488e07df94cbc0868dfb58dd42603a135e044c0400c50482f7d5a626151a0e1151c08f3690599fe580f4ff3f2051c834c01d370f78c21ef0eedf2917d4fe5ca1441204e4948', 1, 0, 0, false);
INSERT INTO tacet.messages VALUES (3911325000007, 1798516200, 1798689000, 0, 159, false, '\x700baa9b3aec009b2dd552603765ecfa', NULL, '\x4342b334582b1cb5816745d9c03a1ace5771f3d6b959ab3a812db585b561c34ec3d0334dc04354bf11a3ded8317389979407e10130449131a0129261722982f739d285c5edbfdb68458b523320a9dd84401843bb49da7f9fa002c8678f26bc', 1, 0, 0, false);
INSERT INTO tacet.messages VALUES (3911325000009, 1798516200, 1798689000, 0, 333, false, '\x700baa9b3aec009b2dd552603765ecfa', NULL, '\xda8872c28ecfbda0e83e57a46331e36a0e5cd64fc7b452fa1e0e4ad706191eb8fe3ce4ebfdf67b6ebf5d0bedc09c930d91f892804a541b7b9cb2c890aa2c35284702c0eae38f6984cc1402ce5e76a6371b5fbe1d39f64660c4a2924204d22075a838985d1a341a0b3a59ec605a3277c435c5d1e67bd8d18c3cea1a73866cc029a0bd60a80c785983516d08fe0cda57ab1f5736571ad5d01c57061de7d4479fd70d24e7bcbb85dce05737129a00ccf1d1d4e4fd18311ffcca216dd2b9d6d0d0d3811c05a5c232a6ac8833ef88c275db0c1317715a3ab01690aebb416d91edce010085fd42f18d63f6b8628501c670a5ccc49a8b880042e752e41e457a707ccd313880a0afa137e7fd1d493434f9', 1, 0, 0, false);
INSERT INTO tacet.messages VALUES (3911325000013, 1798516200, 1798559400, 0, 358, false, '\xb65aeafaf03c8d2e1d72eb5ee2ea009e', NULL, '\x98c2af1e507878653238e79c714310e1c475828018a8a10bcb7285941295a96453cf5d10d547e0a82f068552cc654a04910765c1018aa983513d67a186bd30e0a430cd09ef0a5d8e0ff1029022c63633b81282f2b7cc79334e3682135afdb19683790cf3749116cf83dd62b1fb8ac0fa6f939a4026178f3d660c01abfcc058d193009f4ecc8d42b2b722906f828f725e8d5ed97a52d381f26666125d7333051fdbb07ab700ebb14ddec9dcda764ed6a3aebd85f4eff0fc2841678b593d66a9987586b2feebd20e4728839b8f0a405d875e15e1d0de4d40236dd8590630056b8894c236749f45b525499253830866505fc08b5d56968b113a6968f7bbdbe4badbfb1aedc22c2a314e050e56ac8c446f1616fd4b95884f267563215f8789a676de74cbfde4e159', 1, 0, 0, false);
INSERT INTO tacet.messages VALUES (4012221464276, 1798516320, 1798559520, 0, 331, false, '\x0b4e7a823a1cf7fa48f1e368e579df14', NULL, '\xa0a0042fdcf883a9a311d1833f85cb9627deaebe2d664d17f0df374ed4f008e8ca241cc182fcf420ff2d2e27351496ba10880f8b50c08d8da15ebb0a3fd99c5e9f7f8420f1aa8582416cc63da3d899df338e2a7d93b6be67872304b821d5305c59bdec0b89ab9f94deb1ff0f5206c0758c259f4c86d5215c7817120eb69389a145a2bb87e41c71a4b8af67e4fc0e15dcb52d9a3cd3bfec6166b3c3a1a378bf513081437ad493cc92df2eb7408a86f09fdd610d94bf46f77ff98badccae505eb0fe9dace2e682865163a139c5b251f2c47045aa9e0ff0d03a30d6943f434a9035c673f4355de86a90eb34f3aec830f8135154bfde6a2656c1ffb8bb6f0e1693b9651fadda6c86140bec2fcf', 1, 0, 0, false);
INSERT INTO tacet.messages VALUES (4012221464278, 1798516320, 1798689120, 0, 147, false, '\x0419a03de13acebd98e38050c007f08f', NULL, '\xb7a8d4c29f916bedc15162bb0645c2f7a4e35201daed18d188a13eaffcb146bf394299afe1b126bb2756fe1a31d168e5e403b648e051eb467aebc83fca9ca7067a342cbd195ec4260e0bba45677b0c39f3093b', 1, 0, 0, false);
INSERT INTO tacet.messages VALUES (3911325000011, 1798516200, 1798559400, 0, 160, true, '\x9784e827e502030537d5ee03928c542d', NULL, '\xf5eacae97139de657d50bbd22107b0628c071e3d1bcee3f294e7efb000db17c9d2c5182d2a054b3ba11e240fd6bd5e6da2d61c480eb503b0b4067fc3f2c4ffdda448950cf27e268bba77efa90fc7b86e7a6cad1d4564622ca5b5ccc560500e4a', 3, 0, 1799725800, false);
INSERT INTO tacet.messages VALUES (3911325000012, 1798516200, 1798559400, 1059340703748682455, 214, true, '\xa4a5fa998bf0e2c12af26d0c222d2157', '#3911325000010', '\x959b66dcf7ab246750b8ef6ab1426dc35707f1e7418159654c97eb529652d11bd4c09d5b1a4c57d9faae9a57331574bfce7252441af67c4a8a57d3f646dc696c1d9e2c01a3d2a75c1a3b2c28cdb9f437246688fc107f79a48bcc5b9dd740cdccd9cbe6302298e2e2451ed96722b00ee0ce422eec1b6298ab18f5cefe53a84620a2396811328e9f63ff11991e6d2e7bdda05ff98693a1', 0, -6582579742947351871, 1799725800, false);
INSERT INTO tacet.messages VALUES (3911325000014, 1798516200, 1798559400, 0, 223, true, '\x90aea44d39214a8542e37151b198296e', NULL, '\xb8237fda6859e4983a09b458f8c79241a051e344eec10fc4947b9f3624e06cbd68a661fb6a6691df5576b86ce57b1dbcfa6eeb3971efb2eee0cf744a2609c43e268ddbcbd05fdb8df4c3446f0a2b3f52cc2f6fc564453c531d504b148f2f1f404ce43f9ac70fec1437e708d481b80afd17589db190fccb99638323e4c86eed1ab828ace1f38643d804aec52b7150b5119568047dba0d4cbcf6c676e2431a60', 0, -8021293234722354555, 1798602600, false);
INSERT INTO tacet.messages VALUES (3911325000015, 1798516200, 1798559400, 0, 157, true, '\x5950ea78c9c8fd476afea8c53690ce41', NULL, '\xdcd409e1c05d67eee264bcd784e73a3803052dfbddab356218ba115d6f00bec6e66f6937fa79a5ee2c98d96c99c632aceb2c69f83bb4f7bd1ea5bea59e0aa1f6f3dfefc8cf5e7e7baa8656a2074452de2b5fb07e97d338fb9dcc2a6579', 3, 0, 1799725800, false);
INSERT INTO tacet.messages VALUES (4012221464279, 1798516320, 1798559520, 0, 147, true, '\x1eca28ff7d547ea1f26f026d2bf9a979', NULL, '\xb50f25130c2b663b59e53e3530ca8ef9f88ab0955e50af6f8aaadc33b13e2aec4f105d98143bb3caee0ce9b41987dd474c7877f3082d6e2b27df9cccdf65d0cc3a9bd00002442901d205c152c69fae4ec8d3dd', 0, 2218630844217851553, 1799725920, false);
INSERT INTO tacet.messages VALUES (3902400000002, 1798444800, 1798488000, -3875563082241581163, 180, true, '\x59a81addc26c7da16e8112d1a7496b20', NULL, '\xbd4dad01fdcff00c22146bef1d850409d0f8bd73d66ceea8ca096cf0eca91693413a07e52eeee21ae4874e6491da7c08fb6796316cef20707b8ae628e4633fefccb3add7ce815579ad32943ee2661686a9662bb8ddf3c8076e1608ae0743d50d678d0b8f6a2437108a0a4cb0ffa171cd2f356df9', 5, 0, 1799654400, false);
INSERT INTO tacet.messages VALUES (3902400000004, 1798444800, 1798488000, 0, 182, true, '\x59a81addc26c7da16e8112d1a7496b20', NULL, '\xdeae6c259cdbd64b32493edf5a0ca879942cc063cf2cacdd96c16ff7c11942d6e7b9dff2d98df9b04f2319d1ea571f8fa60cf892ad1618aaf5c768398d239f54b80fc6fc017eb942d139ac5930bf5d980e28c26db45bbfcddf523757f8c2a08620e9f62f34c764472c36c76c9b143372af367636e9e6', 5, 0, 1799654400, true);


INSERT INTO tacet.records VALUES ('tier', '\xd4ff8527bc318ad5243ed7f9ce0c78e6', NULL, 1, '\xf76a139966c75cf94839adef285d77b4f684d8684107698664d960f7979a9d1171b2300645d8bef7bbc2e1601f93e67bf7da5102634556941424f5f6436c3f669893146f5a9a93878c7150875c848c98868017a9b4f51aa24e6b5ba8d55c099689b234e6f31a931fd06f6f2509c16d22482bc6d4195f8cceaa4aa1bd046983ea18ab020f86b010806804806c8f4d0c8f449e234b51611aa203c73939bf97bf09cef883dff4a4b895fd9926e7ccb506c1f4bc3a9c888c5d6ccd0dab9781a5161e5b23a60d89046ba33cbfdf1f510cc9fbe61454cdf5de48afc33bf89e13287fc948cd5a22cb8c847bd756dde7a382f56e92575db68d5bfa6624fab9ba373ec409f706574e382c', NULL);
INSERT INTO tacet.records VALUES ('user', '\x870d84b28d2b58c2967859e8042ded6e', NULL, 1, '\x1771ce52c8dee93b00e7a8a5a773957138213335bf74704fa4b4af1ec736281561aa7a59213e7843fd866e78f293ed892ebca0a445b3c0235729a622c1011a199717d8e9395038adf76bbb3551d93f7df348680bea5300eaaed6aafab0edb82dd9757bdd0a0df8fbbefdeca89b2c92c0c1a07cc7ea4e88b68ddfe278da3a1d78a03d59fe2316f9f9063efea4796e979c0a95afc9bc592adf', NULL);
INSERT INTO tacet.records VALUES ('user', '\x62d8812dd611d4e8af226c909d6557e0', NULL, 1, '\x7e11ce6b08978ecb7de59b17a38591e4bd90048130b67c427bcf6c1384ff934608a30744bcae2731e5b8ffb20337e60bbc3731285b45ba884519b94808914ec339ef43ecf73a406397da33cee2224b14d081f533f6ef649fa48f2b289f980295f7a6fe8bba2a9d11d6bb90c8bc188111fee1ecd60fb596a51b98e205458543f8037091e1f6a5812c15c52a589d599287e43037cb24df4ef7e5064168936e36999c60e267ea515886295043e94d29bf0499a3e02f97e87a44b9ee8df6035d68cb5b690b4a22de696e60c57843ca433c2d6a161df38867eaf84f3097f3cea621872693c4d2ad895236bcad6705ae05e5be3ab7f78cb7dacd75ee1e150c4da10b2eb09685f22e15ac474158960bdb3d', NULL);
INSERT INTO tacet.records VALUES ('user', '\x3c677604f9e5456d1bb00a1e9168f786', NULL, 1, '\xe37d899b1add75854853c4d1a06387b30bb75b452ffd9ddd18126d502aed59e5e85910b6fcd295ac22a8d0281c1ada5ecd58770d2663474b24a6befbb1073144f2cba18ff52d6fe8cebcbcc80b5bffa111e7fff98ae7c901ef7c6930a33ea8f57c0b128582b8e58a7d38491103b02ec95daeba50ccc400b71e1200d206b43c3416919d5844ca101711478283a05e5c1767b3a4491b70ce6eb2a490de0573cf63820b4825ede2c444f2fc3b7b865f12477e2555feca395768f51278f6eec67bb33f8eca24dfe1a813ac2554d935783e1be51ad1', NULL);
INSERT INTO tacet.records VALUES ('token', '\x618492529c51d1c123fa0729cfefdacb', '\x3c677604f9e5456d1bb00a1e9168f786', 1, '\x7ccbe199d6690d59001abe000fceae4e22385d877576b7ac1f73ff1714783cef63d478d400e3b782ed92c44ad335b0754c9c87d9be070df3cb87bcdb277a86a2eb2a4607b146567458b18555df963fac106cb865a2a69747e491c79b24445d457444fa84cb15f287ccf32a03e39eb15ac70d3db57f50e29b944649e76342bf5e99b4cf104dd394d57379e9e75942e46981ae5c4ee0fc09838d98ab33a360dbeee53d65b454aedd7a67d93d44a2a1a8cffc59c1406bbdf450d11c94e336d472a3d099512efc9c50b28128bf3a33587719080fd2d91402a0aceb793f90c4dcbfdd82e83fd4c07328ae7c3670c1ddc0dedd5f702d6d7aeb93598bc3e8d2d422c3690ada4e0e3f6de42d07373f6c30b2bc6a3e02b109e90de8a6d024061ceeabf6', NULL);
INSERT INTO tacet.records VALUES ('user', '\x1ea9ecab7e066f6cc1fdf9d3b9ab58ce', NULL, 1, '\x4a2fc4f228a0698573af269bb70991d2adb3a9e496bad9efa8749276c6e55b3a91eb40773180f41a0c3f16eaff4a3f30029c275ebf844b28d0f53be11f072752fbacfa4a5c7560e7b590f4f784152b6584fbd095b0b899a41be65e35fee3203f9d713e6b878d05cf9d1a4e53df69fbd7d30478ae9789a2ce833819f409ad2cef3e1bc03d62890d6564df00f2806531e70c8977b322cff7f70c564054f0d889e3d8fa6af3dea480f3e0b36b3620cbd76eae1061013372e117d032751f81e3d40a93820a2d9fcf50aa733b19bd9bc9b480a4725146508c67756ad8', NULL);
INSERT INTO tacet.records VALUES ('user', '\xf50790877e49b3becfab10079768c3fb', NULL, 1, '\x3322aae439e9c49f264b9c7aeb3cee470ddd98e9ac7835f61f110ad470aa403659585d9411c5e7517fbca6af6a4973f0a998da9bac015ed0a6ce6a7bc8e79a55ed45910cad22b1a4020afad423301d7243a0278e0a73b2d02c2dddb7742f2235e5a9d7278ff2bfc2118173bdd948375beae48be0e18a5905dfac7a6dd7f9e6a31fa6d712916172aea2ec21b08585a81288597b5b1a00052b8fa7abad69bc7ce9cfed75cb84ee07ec5d32d66b98a3476b1a646338517831ddc0b77a81b9fcc1308725e64eed6f19632a01010963871c3fe8e5560fb5686d0478bb73cc4133f4e1f4ae97ae19fd255ee4dc8cdb55577bfd6075a3ee645f772fc1d84307b6efdecba1f8d270cee2f4e59920ad3aefe03511570164702183f349d8b8d3cb2e4af5b1a89d1b7136152b2b7098f7fb5dcccb689ee2e77449496555745be5ad504a22702a0f34f198be9ec4e21899f89ae671b1a767d684fc9b73acdef7bdedcbd2f95b869e4bd3f9891bcedc10d05e043c9304bb77038b54bf8f052efcf8b4bff4076f74bb13dbc3c1da1f013569852afddc849d84bcd38312bae6760a85b9049b234dd2f5ef5d8cb51c4dec032b0c63f0b72164a74e57604aa38a31ad75c967fa0092d4896085288ce91cd7b618f21c8aa32b9abefeb026706d35a963a965d5fdc1953fe0db273dcbf51468d418d15ab782028171261e627dd55be0172e214611f6f3698a8b8e1e79d8cd60cb13ffbc44757d2655de664ca93882b8c4335b13f20e200dc6f6e04f910f412e4fe4211d99f5', NULL);
INSERT INTO tacet.records VALUES ('token', '\x8a49bcb2783efb948557a89399925cdb', '\xf50790877e49b3becfab10079768c3fb', 1, '\x2c8a4b6b6245323214ba3e760a37b1a85ea5e14495138ec834815ab4c9341df9f8eb5e63de726b578d3a15ff9389b8ceaf4287b42254e0dc431b2de42dfa18490c018dd68c42833e6ff3f75582b40629f338e08cd5e5a029c0d9902742d3089e7dedb96bf15d36071f0db658afa012797253c34c0f5a40f2cf278af74f0f7ef9b0bf81092e8ed787609a013035fa64f7cdedcf4689fc86e565e599c7f142109301cbc97d5ec8584ada08a8e9a8e17fd4f356a73839bcc0c2085d0c73a68c9d7d6117e5ecd83599d14260752dc3020342fe7802ec4893ccf1c4638fa43a733d2d1cd9f9614abd646af5adb40430e8761f27ff9d853a5f8549a5c7c7aa7447fc70513826727a63f1945f228d62e0470c78440cdf00b809f0cdfdc531ee9e2a320fb905deced0a86144f59f964a7151557299a4cd221b74b92de08d4c3ab20996fd928533291ada135689eba5810150ff3eca3efff9b983495e3c9d3f96f42ddcb13f6b5f57e710', NULL);
INSERT INTO tacet.records VALUES ('user', '\x80ea1bca14ac43e8522891806b0ca02f', NULL, 1, '\xf26b9a33a389b7a29ce7b75460537827d70d22a65acacded7ced35b75774fb0576b40d756da11562cb2001a9065378a23df687654e867627e1bba47f0ac9af11ea50be9862d09816db9dbef67a7e86c68f93f93904956edd9197ac6022db2db59f321c6a8d6093ea59a3e922fe0df9c4b81598071b72c9fe3ec9917a229e4755fd587d385547af97785d270ee40d83b7bfb7c4eff3ae359ff55fc1ef4ee76f5bc73ecacd3d8861564930c9ebbb99da8b6fef2172d44df29de2ee8a444dd15ceb66da5831073e20815f26add1c96d467980b6b825ac27c3a8e12d8d6576aa25052cc2a9d798c81a004805c03ca8f3cdcbc8e9832b928f118bf5e4963c79554148b597cf1a8d3c8dca8241081c662155bf776dfd2cf9e96dc10ad1d49ae1b4', NULL);
INSERT INTO tacet.records VALUES ('token', '\xde22507d9b7b854a974efb457c9dd212', '\x80ea1bca14ac43e8522891806b0ca02f', 1, '\x1b53516e4108034629dfeac06fa4171788946f106acc68e6d28da17ff3fe6d63ff819ca17794a1c9b4d308a0c40fe4aaf8fc1579896341de672346052be77953d667165db19e10a4e928daf6f1ce6c587dd1ce885aceeb6bd03cad958d7210ded3d2fde29010b897873c9c52c5135fe25e97c1cebe8737daa73c29bf6c4f11b9c391e62423d857706581cc4d1cda2d4270fcb49528312894d59e77b4e1674d5b1d7071016d8be43382b68b5ef7f8d0113b11fe753e65b77571cffde522c9c608bdc8258ba9fa4f5a34cc23a6f3af22ceef09ee0ab0930ef67d9d7160eaa11819b31e2b0237ba523043580473414443e77e35ca9e58f3a2e1b622b47744faa5cfe28efa10981dfeddcfbc8f7e161a7d761b30b491c0ac5653b493fcaccdf2a5aa5d', NULL);
INSERT INTO tacet.records VALUES ('user', '\x394ae0bca4963150518011cd1c3cfa6e', NULL, 1, '\xef4bb41ba4dd48f4477e1dd77bd1326d869d1d4354027ec325cf3a0db209c0b8dc2b54841fcba3fa21895e91003b781a99784c7898150883144fbc2639ca972a27ffae41640f81d6f9c365a742d9db7358ce105100c12b155222488b0b18c2808aa9102677a66f2e0f9dc63d76e73e3315442d337601e9eb9ba34d4f12f8a16073823f089da874897eaa590516', NULL);
INSERT INTO tacet.records VALUES ('user', '\xbc01274fab6ec6123475907c3badc440', NULL, 1, '\xa1c712501dd112902326dfba67f2794c52ddf8a683693d1e52314a90756d244d40f7be0051e8efc7f50f1aebbe6cac7f582c3355c80ae7598d2e23e5d26b623187b0e68fcaae02dda536a83798948480e6b930c254a8b63796083de05beadcd7aa458797757eb6ac88dbec0b923d1390f5785a2ff877c6f81589ba18b45c4a55bff96aaa7e3efc563a87625bc3dc9b024b44d085edb46509ce33a7a3a74731d1be976fd114fd7e8ae0a6c4f5de53b82bf8d0e2cfa1427b432ac37611cec4e1525f8ea97073f4669482791fbab6ee497b282ab5875fcc0bb18c1473962983a89ce4f02e244b095de79be115e2a8fb4604fa6a5b450ca5dd86a5cb5c28cc6d6246d698b5816283764a7c4bd62c09fce3826876f1fa5783cbe4979bb8ed779e47738128e4c26a2af795d5c543a7afa53d73e367ab0254beb0039eec99a9587e0d5f3ce8b5ebdd3db70505e82ebde4c6fb6cfe45bd9e3da3c0fa60bff7ca6e374a6f74c9fe03433f9b1e104079f52e5f317c8eec1ab341d2492a27e91d1b53c28e554306e1a52c1fc31dbcd2baa1e6519b053b84a2bc9e4b377bcf3934259700c792756b05792b6156c6efad3fce367270', NULL);
INSERT INTO tacet.records VALUES ('user', '\xb6714e1aae2d12767153799a51e64ea7', NULL, 1, '\x5f44c8a348d87b22afa97f8b0e031dc8499b76c2f9ca7d5763f3ae8b981c30d953f3ca6331260e8ad9053662886b9efc3ebf510592cc6f38eca0a1efeb6ba3a7c83ef935dfa0a02756cc1792f8761772a59a7d6fff8b85dd6f8e2374ec0eb6880a762e670f826005871e5d5ce6ad9ee305a223d0e1030dddd9f4ff07ad3cdf4d051725269a1622ff08328573f91884b7d3ca196abd1e84a4ec122a1bc5ed2e2653714b365d51a3d1210abed9411b0c68ab096988ffb5bcee49e989873c4c9aa444fe2e429291106f5928fb607a8e2530e11d7bfa3925b511512f209f3eae702c4abba4bd875bfe6b2ea03dc02937467b6c66065592bb4a5546c26ddc042ec4a53f238377a22ca9993bfbfc13e550e7e93ed3d2a8bf7cd6d3575c9252214506861d1a9c383ac89e1aadcc98762d2476ce7eaafe320d3765298038c54b91504c6ae118087cb5229f0d40d449984b8c9e490a378010b5c0712aa774aba0240fd21682fefcd314efcd74bfca00f17a30de26e788bbc3e10ca4e25b007345dd531f26f3f17db3edd4cecdee288e58789d652b17a29730bb4958da240e2090d33c023d9487ffc1cba0ae3657bf84b795e1f252bb96a0ea24e856d66171f1d087494e797b3a19d46884dd09888f396db81f3b421a63fd8052d8e686e219d441420823931dda0e70b21e2371e090dcee0351d2f1bcd00164bea0f6ca9a223e7289f0c67723cc6e17a1c5d198bfad2cf73400b5e1897ebfb7ff9ce4f95c196dbfdf7f31c993e8f2ca', NULL);
INSERT INTO tacet.records VALUES ('token', '\x0e90bea105b0ea3ec7464e091a147948', '\xb6714e1aae2d12767153799a51e64ea7', 1, '\x0e53d4cb364c59acc341b32c48163f52a36edce0c56cec2671d43877acf3cb1f6f217dafb1bbff73c6350a33c7cce2bb03d05774a29463df9474d4565c8460967bc948b44315975d96307bde12504a2aec918efd717048c44bfdf7fe7cc5594a683a1b8811d895b37f1619d944a37045300e9c23a0e678b364a94939ba5c18bbbc0b58ad6edc0ab4365bad466dd1177db95dea7f21e769db784ae8cc4d45cfebfbda405fb43ae7254f9d20821ae8039298f4b164e3147382e452f154011cd5828aa2764cae13a57aaf70bd1123f823c69bdc6147965018b6c6346a7009abb8c08fcd67617221bb66ba22342c4fa32b4ef87fb78980ff0861ed967b58db31559d321698c77c4d1671aeba012155baaf947c720910ddaee01698', NULL);
INSERT INTO tacet.records VALUES ('user', '\x6f740e9470f4587d0aac68faaf69522b', NULL, 1, '\xb0402434e44b5b0cafa6a1b54997af1486f37b6d809ee367091a670f365d0378c3f4e9da251c25e0ff56cb01180b25f4378a34eaea80a34a29302a237c10b8c38e4a91b6293a3bbd80a3b7f959f091156791aaec837232fde862b1c4dda9d088feb838ce3932570d3ce0a9d269fbc938ac865475613030f8fdbb62f61f21dc444c08c2632b50a035efa1dfcc2f53b4f2db033f3255848f62251f66cb2c9a32d09e66e087e8f41be40c0ac0d350862fb6188f9499bcee33cf8d2240b8ef0ccba23d4c1ba832c4c440c4b0d0f975ecea6d92a60022', NULL);
INSERT INTO tacet.records VALUES ('token', '\xb2732a6145e422dd414241587f8ceefa', '\x6f740e9470f4587d0aac68faaf69522b', 1, '\xe5f249a7a1127b0d5fc9d6959487b08baccc9ae133cac26037ee4c17989841c4e5ad3978a06f9d91e26cc9ee7da4fe10002a9ef4d81907b915eb960a86df5f6b7acae6cb234b92fca1dec93ad4cbf6f88ecd84e0c605d06c1f5fa5cb5cee338e90e85ee81eee43af8d22afb3ec50d2c18fa283d4cb8748fcbba630ec5108d8e7fd089a74b54400f4077b3f69275e036b88f352ade2fb1492e85e6f639b7a20b239e8c916d0a965b92e1260f2df94404068e2c215b081b50de4cb965b02c8c7ddc95a608923f56042be480495e546a81deb75d036fcb21fca6648e865ed0c3f8bb80ee7ea6cfb13746bfdfa4e51b56a3e095d047352f270b85dadd3a59edf5f621aad8da7918fa05503601bfc7726ffb44a0d05c67d3e5d2be69eff8940f7a0b90232', NULL);
INSERT INTO tacet.records VALUES ('user', '\x8ffb852dfb45f5c5e02242cd29cf975b', NULL, 1, '\xd25cc69e12d01490b53ca922283630913ecb67c3ea10c1336d6a8aa379636adf6ec5e3555917243db2860d205cab74e4193eee9a1ff486ebf84e02fff567728671ef624fa5148a83cef6a3d7d235d2bc7cc15dcac7896196a7c6e7ad99fa67c8cde86a0f2e1c0b281313c1c3f77422a2e47058d1e25b582dc8b73ed1b4aac9431ed401b289fa965676b478b9c85d7072d1154a86c3d4281684b3d00acbf9c75d7d9ec6bf2fef4f90d338ce2015d5f46ac9a15a1261999604775343060d4f5f98b9c2a769be16131eb9e7df4b013b78fbf9bb3e30bf2270022a3c0a2e8a09a51df46580e8ef0050bb962c8d13fd106447924f1ddc061114c726b7ffa65a', NULL);
INSERT INTO tacet.records VALUES ('owner', '\x59a81addc26c7da16e8112d1a7496b20', '\x3c677604f9e5456d1bb00a1e9168f786', 1, '\xf9728ae6983e947575bd7f936fea8f9afd7f064fe74d73272defea547b181f35fcdfdb9dea510edbe06084e39028059b6f8be613383b08ddb9fe744724f1a42602c38f763e22', NULL);
INSERT INTO tacet.records VALUES ('owner', '\x9d8de91c0877e6e3dcfa404daf76f95f', '\x394ae0bca4963150518011cd1c3cfa6e', 1, '\x8469668598c19c62497ea132bc8d074f462dcfcc756cdbb7d98cd7687191689346e9d4b9779e8a32c913c41652325fc251192e0fecd29c5f861290e5f9cec6f1468ce85d674c17a1d6', NULL);
INSERT INTO tacet.records VALUES ('owner', '\xa4a5fa998bf0e2c12af26d0c222d2157', '\x80ea1bca14ac43e8522891806b0ca02f', 1, '\x87aa7d4396fb47e3acad2b97c0e269b362c96be17c241cd9c175d827d779c64a77bba0e0077ac231df4e36f243e489d834cbe26d11b63eb27d265c104fda0dc65284922098fa', NULL);
INSERT INTO tacet.records VALUES ('acme', '\x1a8a530309f3862f64d98c2222d9039a', NULL, 1, '\x7908985f6bdc972ba3fbaffd4a12611ca674db6c079f15fbb220e95f9d27f4a16ceb3c739df6425e2ab8d03e9fe85df2a2cf07d090def6bdf4b901a96ed7ed0dabccdd1e0fe2ac8899a21f3dd43ac7123098aba4c2fe94e4102752d0be5f94e7428e7a89311f24883f3f1d2eb8a098b82c25449654ea60ea2c385cc309f9a96ada4ffd49a1f0151144df3c4aabd6bf01fa3c1230fde860901eab7bfb5604931a064c748e6d0f46a8768e02d072e8c2505743fb6965c1b11e4c160ae0cfdeb8031baff2942db125d4a21bc7d3edc85d3de62d90da1367418a0f676460570dba9c96d590c6dbb9e9faff43377c9e39c09d851c89209172bf76dd4ce3d71036b5a1c8c358ca3746650d3619f0974575c8d9a502c1f93cbd931b6288ea24f7b49ef89d3608b933635d0f4424694838d8bcc51e89fe48857d5e55c44ca241a763fe67a393f3af4cd3b382a9c737c1292685acf79e01c2a00bf8a3dbf29e0656ce51c8e534ba9a7bb5f0ef22a15762842bdb', NULL);
INSERT INTO tacet.records VALUES ('acme', '\x7ead8b9510500d472e16cb47109a9c3a', NULL, 1, '\x19e97b4a22947af800aee3d48a95e94f622f1591a8af595e4ee98584f98830263587aaa7125a556d18ae9d0adec517f946031a1f71cfb00ffd553556c8d30068afac7827e84a5eb0364c71baab5e61f54dd9955bdba9e70197193ac577eb3f501ec7007a01d2413140d1ecb18f4c76afba7542955c75222b45b559b0770601b8d30862b52a87e16756ff7ebfe4d2d2197c8086ce5f0e9de1dbe6aa5b26b6d33fe59b0c21dff936e69e652ad24ddfb17aa6f3889007f20e685be0e804532f15a511c1dc15a904955bb141ec90b21fb9690734ffa58945634da55ef1f803a17d9e8b78b55eff9f1975094ff53f3db668725f9af100813a3e94a112632ceeb3357dd5f2c74f2de63ceb4bf7b5422805f9118c151203cc4487913f779a7f9fb3803c5b2a6afb4a956ee572d7d4e188279c0878d1141986140abd828895c5104eb12d17a2c79d84907387a247aa01fbb37ae1742087f2f3cb8a2d1d7a2c0c0de556f467e34f', NULL);
INSERT INTO tacet.records VALUES ('acme', '\xb2c105703fbcf250e377c85a8ece6413', NULL, 1, '\x5dbb61ef6329e355ed12bbf4cae7a0395dc90e2b7e676654cb2e9ccd0177fd679f5665fcf9e76997d1f89a297af328cebb5f04b982e7ef01feda983f02f6eff84e4fca8c9a2367d898e0e7da126d06ce3f73c3bf98301ab3b4b8cf3d983f252ab520d072eb0fa63a95237e1d6f6d62a2b84ce5e7343b6777ca025c2bebd6014b7df185afd05d114d63ae08e0c56b02329d97146e7c10d847235a574f51f7c349c71aab5e13db2cf19190af6b00594c8adc3426a34ef47f4981e1b0efe19768f39497f9a062db28e933caeba03b26544846ce86fcb023bbeca832f158e57a60d0cf611b0b99b61abd7fc45665cdae6f6d5896f8f0d5b1624614496e272c3dfbf4e493505011f2bb12ca70de92e652f39745ed39685c3c059a381a164c295c6a89a8453fc23e0a465bc3aaa81ec4e76da9f7598954608c7ab53f2af5ba8079d7455e3188e6e7790812c8cf017d184a4175b6a5e54e355933f12e24982671126aa4bad7ec5f6dca4c02e1bb49d9500c54930594fb4e92947850457942e8a7a9d700d332965b46ddccde72c7e736bc57c4f105d6a2258db4cba71ba5a6a18365251dcc68d5a8d0d13f31d3382199d1eea5b27dfa4b85e3cc03c89619991505d0fb6fad8672277ce7ab01ebed74a5d289b5353f04f5c44265a70c8a5f5d62317d5d673ff3d843146c170a81333f1c7b6a2d6a8e00d82c3335e4ce32e21957639f43643c1dc8fdb22fdca3fcf230bf6811e2b6521d64e2aaec3233dbe1e881f97ade7046788e4a300bc2a14e04757a9092d2b26bb35de03157e003e97ffa11eabc02019ab3f9464e51f3c2cbf8bd1e7d59f90670d547b0ea9fee246d4dbaeed9adf11d5151a7c3a5eb7bd13fc2abecee29e1a47c885d15b46d9572dedb0c9d643dd7340fdf7558d8ba2570b191851125dec938fe912b324d6bfebf9f99e1e3b445f0baeff0033ef80a6d3ac542443c8366173019c39cd7802f6ab42e94003d613677c2a677fb4ea149847a546c773b854baa5bc9f5ec4ad12899e2cbf76d945e1b55245c1b3792ccaf07089e87c0b04df0f7dcbeb58853218406af601d4f461c930aaa99225175fc2cb4be9492b05b3c58e1c046c76ad1cd5b00d857de7f7a2f871275e96c5a5bd4d280e1faf53e85f4f6857d6af5d6c2ded619d05f3c92bbe656941f6a92e5b8bac5f62ee843d4d4b7d05bcce1f52d06fc14ebacc1edbf1874be8dfd87eb09ba2cc56b53f6b4f738452d46e32953705806745b25ae9aae4d5f9c2bc2b476db3f169bf121845859ad20288e723fbb53d491d62937054514d92832dfd905e17b13a599d5ecb2c7f773a415acc87b4ef56c99a71655c277cf2c017ffe36f2f4da09c334778d2015cdc64603703accee57acd383d2fa92210effc91189bdeca02f49aed8b2ea1fd968a4521aca2d1598f79448d046f440ae176b2948e55c12ff278ef4172cb37a04cde28bfbb8c102846468eea5c97d48fb17987d17bbee05a09b7d2ee5ed49527bdabf4ee208c74dcb9f0287e52a3b3c282f049f3d00e0cd219364d0469177b8fa95aa68f255a104a1cad0b66d52af6c573a513af5f74f10f63e823c1997c2ad329f26cd85474fc921ef96b54386ee84a135b453d9f771aedf06b1674afdeb06f8b6f5301f695611a22003d8cb31cb91fc08811638a353c560c1e429d76edb153762f6dd0d60fa87782bf7bcd8698dd02f09471bf1bc5dfd4f077cf6c9a5b9386a57c269e385e4f47c9d21c8b58894cd5e15f005d30e34d2c5dc07602c31fab948bc8e820800af27991163dcf405f9f62c33d8c2c51530ed84153706e5c86bd71da42e134e1aa2fd126cba159a53cb5daebe683fc0dc089d723448936f1ffa7fa818f65af10b1db88cd535a872fbbd3f3f0eaa075d7d4381fc96bb4270db12f36e8db98989574cfa5607425f234568dd565e831c75c97ea7b3c90e1dc591c736f8b578fa9c839a03f6f67634c665b961b5b291db4deb37c50485605ea417e5a02d579e5f4c04681ba7461d5c820e943983858a5c8c1491593641805b0c4ae2a93c1281fe7034ea29e90414df98fd8796f8a9c873edd7bd1090042efbb29579391480fa94c0d7c461a8ebc252f42d749c72fcfd00149d288a0653acea5ab2dd9718023418f9220be56ac77819b4b64e961d8ea6af924d2b6b817903a82c32440ba8f9949745f1481753b7d7a0767e914c14ca8f5bc5922e35cd7bfacf14422e7ae93ee47f516b6e1c2e1fb94992eee2b78c96b77c88dfa13184874e1526b454dc562041d94283c6d01b1ca039b3af45ae01237e63b277b13746c6cc4acae8e40d9defab37c2a089914d67e49c9aff25273612257247c68ab1dad21fc683b3e087b5f8a11902f844ee3fe701a36cfebae72a2508563b37c5f5e4fa1f9745a727c574c075e48bf1262d6f3e8caf66d29d015a981d3aef209c1f61d8c7ad69d55b9ac3531e02e7c322a6c7e35e69b3cc500bfec25d93c63ebfb7cdd3e3b8628b6296542afd3b9bdf4ae83d57193bb22290487215e7314623877f427aa04131bad3877c2f5d1f506fa771f3ce036987fe0bdb2d24f66da7986181bdb63daf0c2abaad98f3baf51f37b2d342c3ceecc80320ffe6b932103040611f4d67dbfc945e42dc8b209543da00232bbf48cc0095742421437cfc9a90e49e8550e0c67926fe6708c79ca24da70387e78ab68cf21eb1ae46a8f565bb0a7b7daa0ed7f9c36907047b871ba8dec2591ecd7478e800302e2dce1aaf6baa6daf047071fc08f65afad6982e21148a846335aa784010e8c3289fd1976a115d9ac40edc6be9812e102c0200839a9713c18deb5fcaa5b80bbc60d00e7c1ac3994b02b4ed62f9bf61c4f632755c38a00539ba9c6fe6a22bb5a8334638133a8bd573cfded97712c83955cebb3e1e2bdad70104773a03fe42bcbad43086f66a3809553f474bf9c8a67024b1c749954d0a726d31263b9ad2832667cdd7bc2274138bbb6fac013f698d386e0377f491ec6007930de4de9e013923262b6066bcad33072717bbb1b6b00b069be65a1c31cf247b8064f6c4abadf004a28e5af5e8fc900e698b1372a3409db73b7740349795394a60253e9c698ec30bcfad2961e39f51b3eab51552132318dd51dcac1197a004c2ca0404934dee92c26a1361b99e8451d3736bc3ffd40fb3a75be78994c11e4ae1f864a236b93fcc846e5dcefbb1a9722926b4194e0ab6e54d0e8a2351a904d3fe6e2a8397aa186e2d45cb088064a97fdd422ce7add6d2ca95198fb2c19be5d859cba2e6a72daa6c9bc3467aa4b18d0c9d5521ea17a78f4e9c4858b8b77dee25920192c8cc58ed308e5a22006929334e9f9c4356d3320dc5ba280aa812097c034cc8343f45a72c0b306f17444f8d3d403c3b0c92366778f49d47df22da44ab17f6064e2c42564f1b002a5b3d6e6335499bd08535c4a0eb31e2bcd23e91953ffb36dde73542cc33360e07d4c0675dd4943260af4b49b87ba82bea8b566f8b182c7c719021f4db1220e89692ed6c62239bbbf346990d6658754ac9127109d5e2abebf60923faf93c8552230d1d6a28eeabc4d72ba6c186ef83451922857cc15d89c42c8affd4490c1c9bcf73ae2a1fb4cefc19e0384df69717db63e903a48fb1c3d6e6c3cbd6a5fa53c79017f94dccc2db00dc88d8e982b3db26e924f8959720b00b700871b84cfa7bca80d03f9b17ce63d740f91062aad00220852d0d0cdc0a11755b634872a2f9c4281d730a29683853a99140015e4d6a05e5aedac3dfa2b0054bb9ca52796b43f130415dff20671a4a48b6c4bf425d42005d28111594f3f1a25baca93dea9ff64421b7bac0c206dec80f18256578ca1b5b62458f0beee1c95084cf939f97180a8a8cc4c2514f9ad93bfb62eef755752a5962fec364fd62ba6a6d99830749461283c6c49a56681925a2a22af3262afe8d05194c89a9d99f7f65bb7fc3b76a46c80ab960c0c316893b90c401827910448b05f7613a503911e1351fb9f15b90a3899f8aac777c2fdea31906b4984820804b85e5c56178e46d8f36f11950d5cad2a278894dae1f4ec66df2f4199bfa63c6075c69f81f6e8a832d850d486d3985ab1516475450b85ac104927e8465dd84557928619805e8a62667c7f89e48c40596499eafd309bba3f54dea204d6414e5c68c30dc23223913649059b628d3a0f35b8450aaf77f68d5d315de13d38918923bb78e220a7d0c34e2a3991fbf65a423f52d5ef3bcaf5decc20d4640a8bcb893b2309e0c47f3c590a5308beb1e4f12c3af21cb076eb03cc8267c038ef2c1c8607791fdf570992350e903892178cfde491c4591508def263930899e8d1247189f6bcfd4abc9c8c638983a4aeef699bbfecd58c4b43e6cf04bb8920774b5cd0d4d4666cf86e5bdd0fc92acfff54a47b667ecbc9cd714cfc628033612ebf01fffd7086effb59263bd579e8890385ee1c376abf652104a7178775ccbf14bb1c7e8d97cd68e639f800970779c71600008e11353b6a8779a26b50684b1a5e81760f448d5a00a5610245a823297213fc551aed179f3a3b5fa33af2743621a1856c6074da527cda4211a833114254a260fe5594e25c0ab0f99160d8e', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x16ab4b91126e5d9d111e8785462425cc', NULL, 1, '\xd73023c725c0bddf394c15a1ffa0ca91e55da719805af78bc23c3372ac81b6c785e68e26d21bc76afe5e615908c21227be24a844c71153558c13646922be876688baff6ccf7826b16b32d78ad19d21933749613389efa80cf6d9d89b41e7975e882124ff636568450bd99be5789fccc758a2073ffb5658f57f8a9502ef82edf3469ee15dc5e7b7ed18335cde', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xb9f92744ebd50d2686345f14aa1b7eb4', NULL, 1, '\x47a1efc2ca12df7775c1a77d49d3fddb292c469fc629b5dc84457b9fc2fdebb22cb7bc68fafbd2f0d8dbb764e8738dd91c1285a65ab1e89fb73201a153294b03593ed4f5072445b58d9de01889ca9edbfdf4f0005df08eea00208b11f17bf31bd25d9ec48e354d143518a5242c03d61209e41d95887e04cb1109ac575f51e5c2849f26e9d7321ad2d9512eda7c0dc55855247ee80ae82e1abccd16c4feff28899624c1', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x4c04a7c8b7bd1c5697b0fe0fb8cd6efc', NULL, 1, '\x8913f034a7732fb64a991914896b0144861f33aa3e23df8b37ae908871950712c500f67c9d69f08bb7a055f31922162e712cde7a93d81812e57cbd623ba9e0af677544d0da7eabf2f9f3b53720dd8dad7c7d463e24717bdf00bd5b2c62308b4a7d158d65e08777585289c7a86579d65bef1d3b92544a89eb6e3bf84492bf8e7605aaf6a7ee3e78926106e495e0c5220c9ce5573e76a8f827023bb63a8c0552124ce49ce90ecd9ddb994d52cc1ee070e86e15a76fc4f2e23b3d92', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x0718848a1c4cb226d5063056e7bdd394', NULL, 1, '\x9f7d51c75cf9f1e2b365ea3a933ef6d179dea83f970b6943d0bc70195abc20517157d3988a2a16d5fd9acba45de5d84d4568e87c32ae5defd5262fadbe445e8564463e154b02650aa22bb51b1162fbbccb26639f65372ee9c4e71716d27f0d010b61221b1637e11e2b332ad73d4ba181db15', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x4264d52bd5227a6ea514b9dbd2661cc3', NULL, 1, '\x38eacf5be2e6814dc676d2f8c23fe8bf726e02975e45afe9c1b5dcc15c8ff4ff2381fd33396bbc215718de25f7ebf44ca23fc7fb22e026841bd48449be2495673b24ce51e4cd820dc99ef4cbf5dac58169e72425fd8735bdaef12eea56f8613694a2f6e3a895f54a8f14c9d55a100403412826e02233eedff91dfb905a9ba3e0d5e906d225b20c85999366c5a10e8e67', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xb8f15ab4025296fec155e4f0434447a1', NULL, 1, '\x7fe58099313d89c3ab0225df9fb1f40076dbc819f88879479deebed3c114d6ec44d556c9b26a360b9bff40ed81253b762805a69c0dee3547cd2f88ff70c9cf94284eee521ce7b93de5a0ebe1b29370d2648c2c47584ba58dc6dfd339610997cdaaf41ce77d324ce65e95e7ee', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x6eea4c557b15db4a536a11d7f36d2eab', NULL, 1, '\x3fee2acd032ef2046a2ff5319142fbd5aaec3abc5b0200450c20e472fd3414a51cbbafa3cd1f1554c2866bfe94aa5859ffc1274e04ca712299666ef219eb7be109d8e69c958be5c9193ee63f7f4dad3f345000163ca67be57d8ada5715006aed29cbceb3044571c787b53d47648c3e796a37', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x241f0557c555abef19729452278ede0c', NULL, 1, '\x69226a93ad35cc29a53a3b950f57cee23f018d0179102f69e61011668ef7885936e4ee3222fc278d7ee3460ba1622c78ee3bcb9689586944e78de0d1af99d4c39a1373a739a5ca4ccef18c42a941bc0276de6633340ad91e59b61c4343776113e99ed386923b7e2e1717f6ea4d3e090506716be2feda673fb5d7e0c9657a1d9c52257117b4ad74a0be1ecca75d45ed2812', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x3862eaa33c0d4a77c6e2a031bee341e6', NULL, 1, '\x35a97cf2d6080f8ef63495d177c558b2cbd62334b078f92c4a30ab980561365ab2fb5e3455ba7f8ac31db6facba3041c6ebff7aa1e39b36e2d7143e8132c753174f97c15d9583e5ea6fbefbd9c0038d57f306b1af79ba3c6fabd5d1dd022fd944a14cb5115423b3b146c2bb57b869a25f12e8b1266acfbcd3f31d6d07557342a71a9789eaa4424ec08c175ca6a0687afb6b78844204f0392258f0d649846ce1b753fcee133e651111b4baa3cd2a5e9146cab62a0012668b3dd11', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xb2135192fb0c7c9239a4b0297b6335bc', NULL, 1, '\xf625b1baf1ad24babbccc1419faf7634ee2facbd3615c68787427bdefef1b9771adbff4b4648f45e2a6b2644e23733810ae4cbe08d84fba2d9a2667f825a5dad2273eb98822c7b6c0cb885c4091d52ceb6a463bba0c809b76813007b43fa68b5384c08b620103393bb4dd0fed208ff64b3c31899479872bfcacfe2eedb7a47fe41a5486b0ebd9dff6ae1ce95428c0df06c522f74f8ca80c0e1cdfed789b0c0bf86236c99daab63e7c8e70d706248f283da807e4359d4687acc3ab42932', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x28b8b92ea8bf49e3a2b5782adb3b04c3', NULL, 1, '\x4f57b7d9cf49bff10d2c372cb5dfca075cb6fac522bb9f53f0678a791f7eb334895a6a30b484dcfc66e9405299888ad86b716767208c35ba85163ac5c939448621b45998a4f0f8239dcde56b2f60ea52bb55836984c590250e41af6b66fd3819e279661180cb961364b710dac284f0c0c9cce177d2db9b830b2334799619067f1ce0b259207c23b27e0b953793bcbcdeb6be94465ea83107008c7d06f47f21208d07a806b47816510b', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xcebc9dea80ec1d6ff576fd09c7e2949b', NULL, 1, '\x1224fb5dae1fa489b542817e7d6da781681edb75de95817437790109884058fe96827c0a0912078e9de238cb4e1d94cd9969a2c0be10978effc7e9988b5b7e6d43a86efde44bdde56b7f040ae829635d40e52976eb23b1b9446c9888aedb5df2e25025ea38fa6686', NULL);
INSERT INTO tacet.records VALUES ('binding', '\x4ae9aea9d9d4c860d1fe36c904e95ee1', NULL, 1, '\xc27a33367bc8c75974c40eb804f01a560a03c04355e92609b1b6cc68eea68ccd346627bd3f9a08628f424476d22b84af6e1bf8eb523ab69e0e9c6021d034361546f94594675504ae5d3aed04de53d32332b64159d9b728bada3fd386b73e10a642f9e2196edd74784911bc4eab0c236dcf75955ff52d0f59471b7578b21d0416c4013282f9ce2484567ea32a180ad0ff64fe297248e7231f8df86e0637f18238bb1cca43aa422b5f361c116883e694e312a31368efa2fc09ca31f654aefbf0a083cc0402e060376ab76a90f0ea6a3db2090461e068a37f2b1fb6ddd2c69b5b9363933fcf30a2df9d9e301b8e8d44df460ac401214336675e96c15ed6661384a11af22c8cda72dc200d374ba697ba4d537b121185fa6434f4a37fee306d33e11bbb328d4c649fc97d822eeab51c9ad8b2bcd1592c036ced4a7a55c5b2a7732e96aea23d424cd10ebb02c977db84f0f161f270309824473b69b1031658311794103b918c3c1c5b95ebe27ee1391f29ce822a563818e0102881e3b280669461e87fe76b81c7c414cdd76fd2954a5fce2d3ab4600c56aacfc8960cfab62208859b694dbb7bb3de6e3cb0717d4e61719ab8f9172cb37f6134492ea0e117cf82235dbb19931bcce20fa3192c1b53ef65dc39c80f212ca9fee65efe2022c581a7ac801dcbd02812b2f4cf301ad022f9f6cf37a436b82d85da5dfcf288d663ab8e0e00fdc3a8a4bfcd26c4a7f0c803a60036d9d143dd3e214c311d818d921acbe1acb9a9f83baf0c1196e92bdc41be382e17c91c9ec077ebec9619dae021e42cca2b4c2f3c80b0698873aeecd3cb2a994d4e9f33a2be64a6d2383c2d7632c4d07b59ae4a0517a612654ab8ed411b7d05f09b7277f69bf7ec366a036e94dd2c63a80fe53c895287dca4478e8cb427a0b734d5305fe6f0d035a8016f88d477c96c00a0864f94d7a040b80381b92a9dbe080917e38848e406c5907d962afc0075c2fe7ee568cb5960ee3873d831d03d841afae257a267aac46f7d52b1dbd5de7bad15724e247351283e1a339b30b7d6109dd275d2f28c7e1c16fdb0461761d468e899ecd72a47b615fbb684ad8c78cc2f801d8ff7ebc01919bc79c47e23f790f283240d0c4bcf14a25b37662a76a9fec920fc879223ec8ef570396078efcb5a9b8a6986bfe4e0305a844589cf5336154c915e55d0437c1a321e4f7c464ecd174a0c889d1300c96315f926e7b9372d0f941ef193be2c3c822b2a82453b423ca69443fb3e942d061f2c720ab65d5563894223ceb41ce76da66b6b35b47d6fd3aaa1fab2f74f38036518a2eb2e8a4f159369766eed8707c728ed24a50dc8bc8a8c5645c4fca88308a082c210299a669683cfd93ffa8b4ff48144aeb14c3d6c67af67b4d7bd38a18694d95d6ab8f3848ec49c84d533a573ed27b332aaa1abc8bf203c1c2cefb59b86daebbb35629593f32d885faf24d820fad828288d1c59dd83ee392626d1138d31d88625a7307099e06b6c837eee36acddeec5248d737edbe8e8926e9f9f72d88ae78016649539f9b8c4bbf66f8d6860e90a9cbb2f97db6bdb5c2066530c5bb4a5fc781cd03e93dde61fc65dd85d39e464f5af089e893748446bed5d9dcd21b795247a7b6799891d1c5ecb8963ce119d1efad5f53e40738b7eb81aa6a6b98e2d31eec5cca11416d8c29ab1d645b7fa188ac2e591f7f0fbb552f2c5ce6b136f400d2f1490812c40e78c27448254f01d1465fda32cd2c4978d6bbcc11552a8e8a4ea2d31415d7ed53e1a4013dff858f42b697a7327cd9adde53d0154260216bb0ea1872671629d75e30fcc3e10da0c694fcbd7629d9286bbbae32d42874c710ffa1881f62c6957143b3fc6656844a6415030b2c4a42b2d38d22ffc46a8c7a81685381561f32c9dc0939e38ba340120569c083280f0b94692e12f62a1e3e802f1cecf95b2a7e6fdb4b0f65e4cff4de73102674de3c68cd3e94d', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x1bcb09b55e60e71e4485bd4fca976a19', NULL, 1, '\x706c290b4d2d1c51edf55ecedb439f5acfdea7770b2ac4af2ccbe99364b2977247274242fa653cbdebc620e6128ce635d8a119d0d5fc2406dfc9c42a6f26c8eb418b7eb0d2715560285045e3eee4eb737d2a5395a3ba99781959ea41025baa282985695be399ff265ef7b7fa636d1057970063095e104c12649213b468f90d3645a75e7a1eadedd98d0fed7bac63f193037ab88b0a6ac07a872fb40c823c703df020e90428b7a5da99f1e1e9af914d7222b6c5d8df9ede3c3e4ee1da21df23353bcb8c64aeb8f716eeceaa6e1d4bd911b04464f8d16e37e4a38a8c', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x2dd5bd5c2dae23eddb676f321d23fc26', NULL, 1, '\x6d5100329ae78369a3de35caa1372d2074356ae5b6b48ec9c3018141e94e2ccfb5ec51b4a682e128e6e942ad1c419404609777c1d1ef3d2c8d6b63759b6a54df8c03166e31183f83583e58c76ce42c3c7d822dd82490a6f9135f4df257459b86986f9fdfa3642531c187e5ff6b3393eeff9dbf610f87050609cb0867cf529ef91f337add48d34f8e1873a4b3858f26c4578f419711fabaf8a703e0f273c6', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xc5edd2e89259aec8652cbddf8eef5141', NULL, 1, '\x4ad1447b5ebf8a2f45898cce97273079d5322d2bdaddd88bf8f989931542642e37e56a011f43e12173496c0cac220057968f69dc77d333a99bbb140a57d103cf70da40457b068d86575f7af430ea8bfbaa3e388a153f2a753fcdaae332190e7d8c64a5df02e518364d04ea9fa8b7c42807b0cdf5423f9773583b5c450c7f1002b745574ea3a5d7078d7be77c9c5eb6ff90c4b94a6b964d3f3316d17a52846f1c', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xdd9bc57206cefa8b753a4b349cc4d902', NULL, 1, '\xfb5981d23dbecb97fde8855f37fb529796f13d9210626b8fe30155130a69e310b5119075c2092f2abae54d36db2d0569b5eb38b36842bd7d5a1e54a438f4013a773c17b208afd7170353a0ebe5733a0a6e0d98e981690f9c7a28a5ae9cb59971c4847507bd876ac58ba41d38d1e3d0bea8fdf481b181b2ed75c4938f7f81c6539e4becc14dd0f959096b76c986d422be282c0e86d54e72a90ee506e3aad19bba7be5e87f79e70cb8791c106f2a19d438437974c0f293952be433f32cb619c36b7404c8a68b500de7728041d9d5cd60b2547ae3a3d2b71025cb1406', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x7a11cd13fb1b23d77cfee59a68b2277f', NULL, 1, '\xdb376c676fa42780a9c11e2e768f0173079e5c2411ae568a4ea8990ad4918cb4030eb74080024023e1a7a80167c567db4e1aebc2cf254b4679e6b424673075422437747c83d84c1ee4fea32e51c20c05aa0930860d5e9f723a554b6131ff6cc4d5e855853d7d49b7de1076604ed382839898c022391c3f9417f768a72620d6f34e162a0711618d78598458fe42a522a0657c3901cdcfe3350d803bec770d', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xd37fd3eb64e20244b322fb376330c47e', NULL, 1, '\x41c3f4c171495e4aee9bb732b94deae403b5d7601a9a0c3b57e2fc0a8c58bc5fdadf861df0c3db3a364dfa92dc6ba9769bc10f8fd6e780d90032f3da923adf6e1e25e40385560443ee7f4ec7498c89a20a727ce4914d490949ca015167f33238f2a24bdbcfd0407bffeacfd31f2b5143ff4c5856e0a1c99cc3223f9355309ecddd4c20fe5028db83be55a9af8353fee9a3b10b6e45ff0ab7a0ef3748a93facd5', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x32d8dc493837bcfbad058cf6d23811ba', NULL, 1, '\x37d39ac044ece70d490a058472008b0c5d9f6d6047bdeb4c219248e39cc1a808e5afaf7b90512828e4bfed11652f772fb5ee575c543d899c24523696b1bc7dbc7bc53c66cde4214b2ddbefb73aaf8138093238188e0f150470a1b21dcb1b391db253241dcc9d4de0d40da287615489f88765ea605d4c1d6a68298c4a0d2113ffa3df070e41c743d1677237c0773d8ca9340087012e6627ef24ef9d', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x8465cc75aa6fdfd217fd42658344ce41', NULL, 1, '\xbae02ef584f76d759f707313c791c87862e8edf05be442b3b09439addcc098cebb7e7d4425aee929d426281070e0ff94e5ca51bb38e65e5f1af650d74bc468056ab145ac9abb32e0ab60ed5e1ce27867dcbd37c025722c4bb1ab4fd17a5086afee3419e3d6ee038ff9b2b6ca88a8a996d0dfbb61ebf8877b9283c3d18f7e6b6aa0f0faf7a2d6234881528a81a6d447eec5d97b1968fd4b033bb30ef3960f04ded82a8951d8c9d6b3dbe23ae535e259619fed31317c0e25f4fd6468', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xaa5e5dd201dae303faf2a1543bb6f28b', NULL, 1, '\xd93660b3669c7713f874f3f1ba4d61e060192780479179e1ba9dc42b049bba9efb8ee55b80fd8f7a252e28a82db77a15742588f16655b31bd12ef15181bf67d46dc7483d4f57801a44c0d90311231a0727a3db7e5e41e789b8b1c73031d7cf243f97c1167bcf14afa230350d1c99930e52843721ec07373a7c1dcb94667dc4', NULL);
INSERT INTO tacet.records VALUES ('channel', '\x90aea44d39214a8542e37151b198296e', NULL, 1, '\x91f70731ce3709eb17203ab006bc81067237156f0ff0ad255ae7a6401b0115dc2950ac5c270eb51b202fd0717d09944f73c18bef01190b4fd9cf06eba2abdacd0e92879f52e95ac201efff79b30640fdc1632261ad0474aa95782a5fa0330bc764fcbc65611fae6e9814fefa801b5b110a2865decb2992087dc99a8655309194f83f90f84360d7f110496903609898ef17f2e1fa6555515eeec98117a4691f8a074183cf26c10320b0040f1b3bb24e51f92454e76aa595e4c3aadf3f861ccf02d6488f7755a5f3b72b9283cbc7c70146b75d07d7f00c93e8086ce22076d1a64ae8bcd4ec6ec6b62984a97e3503f8574f07cab1b6e8dabc3dec250f49eb9ac4a463a01eddb5c79d6b4060fe6789fca827f1134641a61e1fea2ff76c9c9709820865da78df00e3b15a36a8e5952c7b3b771ca80fe9dce5706ee7d4efaebb9c147a6d7a0bd9fa3bb416f714c43ad4cafc7cf442f1cac916343f6d7f1755dd350dd07bf5', NULL);
INSERT INTO tacet.records VALUES ('channel', '\xc802080c957ecd6be2d068bbcb3be9fc', NULL, 1, '\xc0f30adbf41227d05155a4ffc2540b2249f22c0e8b1c6408f2f66ed1f9a3cd555fe761990a44378532e59cf89240b3793341f5da553ca026071173e285cb4ff084c3754b5faf12f11690a9af6d544372cdd4264d67b5fbc9fb7ad2cf888bc376e5ca654bb806b8e72539b2817e9f3755e739f7400f5ddc39b2336764f05008d20d8bba2b86c5f096c8fce36bababe5cfc9ee367b4cf6dec0eee1535c284912ef58617bcdf2be9954890fb17c95642dddf89926a0b8e495f8259e9512a817f3a4be433ef189ee4a9946e5af890fe4bebe95904951df3c2444ce8d724ff336cc0d5e955d920186f8ad66cf1ca4229c526913370f1c7724142f775b417b67fecff36ad77f1f4e7ac8c0aed9fc3f8ca90d91592b2d14ade777fd1f89b155cfe0a394ed292a3f1dd3a050301e8b519403052b5e89ca76ebad3553efd06c4a31e9f8f6ff480ac33c8b85c28ecdf479d131864b863da0cba106ac0bea0c30d9d1100f417ddc01e930f33b861de53237abc9de752dbcaf2b94592d37e19d35afa19cd3f9011f4c2877be7e551a7c791e624e06cafa3cb4fd580f61420bc121ff', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x29bcd13b6c557373d446b771e9c42300', NULL, 1, '\xb6487b7829b43df264d898c3a59a2f53ffd89292cb0fa860ca7454fb90357a180d5d449b7a182d558ff3418be6a1abdb17f28c77a87d4d246afe7b68fbb6417276b3a8e568f880019162104b8bc09c300d57983255d13bfe7fdb29a7113d90968709fd04e4275921deec19d1d6b63db5daa1a29ca8b14385fc30cf', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x355b312dd03912b2b173e0f9143e34e6', NULL, 1, '\x54a72fabbf215b5f9f45457fbf904bf0295567bbd4d9a64161387713fb3d8d81e5a9ee814a716b65182da17826055f7f82590854f33ae04ea71641ebb6d8dd454b13198d06b027c11a0d1a366e3c82ca8be1e618489374b75617fd39a9a6b504491c765e7ccb5bd1517c7fff221d7c31301fd54026cd9b34bf92180efacaee91171bde', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x8a2021d68ae5e1448eb8c330b1ea541e', NULL, 1, '\xec4ce5a6bc44976531ba8c217ed49dacbd561a61cafb5d6803ac4a1a1bafc2ab0417d3c3234876b113c36ae33a390765525ca641d0dd959599881ee53f40272a87e5015562a2d9c1e1ae314f371b4b502cf345f54b5487d843924c21938d1cefa0b503e9c48945fe2b4d653954d22f65ff1610580fe7dfbc3cd1b1316f40b9f4ae2cc9ce25e89cf70540c8b78ae8590f', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x8760eee16993745e48ac5e6e5ad92844', NULL, 1, '\x9b26863e3c06aa240b0bbce6a43dbe99d64140fce78eff6f0aa4186aa462bbc2b80681ea5ab009ef4f577af048e85db42086f19724508dd588247812007e2cafc01959c1289d1acd92cfb817f3ead25d6a35ae7f56013229f5760a39f975f477d1e14ca1f68b8443478bce46', NULL);
INSERT INTO tacet.records VALUES ('audit', '\xfc41ad59ec02dc4101935b3f0e1704dc', NULL, 1, '\x9de72f9b070ea98b4a9fa32de21cb2f50d01cefcfdf0d6d476cb82162360beeb72641e7a3dde57ee20309985a83100af23b5610507b8b32d2f83d458c0c7626aee5b6eb4cad109e8774991685661b3bcf26bf070f124699ed404716570775bb3d88829066d8c4cfc1db8eaee854db252d8aa62045433668876d593ab346b0a6c7c7fba3ff0d79a5a543671c682da0184d83e2974837662d5c94421542265f499793ede1d9599679b', NULL);
INSERT INTO tacet.records VALUES ('health', '\x3100d0a0ab998e0deb77dc854a8b357b', NULL, 1, '\x51325cdf7ba33f3038a8ce2cb0472efb3cf5e07c82746eba48f85feb97ef054bcd51e12d5b5225c42100d9e821170b99a0ad3d235a84ae7136d1cf71c4488ab60c8c7c3da069b7fc6e91c8e03e9ccc66f769e5eeadc7e059afcc29d183fbdd645ba2a0329cf2e10e1de929ac3caab61555907d7a1e6d8a5b614dba36f77f05e3300bbb9438881f71d06f0c5d5ce55044379cd093db05afb589b74ec80ea8f92db7f305fcf5bfba51ee714b5e8f1bd67b6107c505e0e0e3b7382225c16c20', NULL);
INSERT INTO tacet.records VALUES ('health', '\x7492eb0e7bea8881a83fb1085576fafc', NULL, 1, '\xd8d16b82daeb466306200cb66ca10c9eb9b82de365e4449fcb2aba6c67c98cdc39a8fc481c85d50f9ac25d7812855984a62dfa7880937b36ca992f04a0bacc8b5907295410973a193c8bc19fdbac560e9261079c61f5dba45a2014d2fef91f87856ccb48d94eedf1ea402599f9c5556be53d5eb8634c2fee51d629f78c43e9a47fa75105043b5b819b6090dca491f059416a26ca1a25fc00641c9648d76f7f34759868ee23beb54737fe75ee77d4fa0a3bdfa156f6f3dfbf140891bdf895abf276f824fc56e4b1f34663e5923d3fb7d3072ec8d585374b60bd2f7bff69d39164d591bd9488', NULL);
INSERT INTO tacet.records VALUES ('health', '\x407713127c205538e715dfc30ea247bf', NULL, 1, '\xa532e9eb96f43ed0fcc8bfb71b3f3c35ded6514ec6e130cdabffecb5b89d48b944bf8a9d927b7013d793ba87cc5e4e8abc1499cc9301b90cfaf7fc0f6814a263e1a236a82dfbfa9d1be681d661e5406c22f900323e3a37eda8097a021caf9931345ad3cd33b8eca902617275a57bd3ac6796955ddb6e4f880736ab149b2a08ca6579eca4b8ca3846c1b199661ee15b103a01e39cfac46993af5c85becbfc', NULL);
INSERT INTO tacet.records VALUES ('health', '\xbad6f856001cfd6ca889059ef7b1bcc2', NULL, 1, '\xf6b225b4c58fd60638dab26c894e2f9bdaffa48829b0d2653ea03e4323adf15321a4a0a6061de5c591e4f79363048bdde610351e6c799aeb5b058e8f863c13c240cec642740be953019b752d37c33b304903f49f0d44b145fe672e69f0945f546ad85385c195e53b6eaa3503d60c8bc06ea0e21a7f1630cfede19d634687c42b833e34a879d341030f53ad4e8181e4256d2b5838790bb22147402c9f6ce88d9ceb903a2b7f3a5e32a4039154959b9f6cbae0a3bcd00e717075f70d66d64eb214b78b9de1192a8abd6b80dd6f271e8fdeda9ee35ca4bf7f15b1604ab3f9bee20c63469c82b0858754ece4a5fc06223868dd90d95df24e92d2ba15870f45803fabc2b60d726a8b4a', NULL);
INSERT INTO tacet.records VALUES ('health', '\xb10dfbe5f01996a829c9f772bfc8979a', NULL, 1, '\x961e8e46d5e7eec75ff87bfc7b2c4abff06594b8a3cb6f9daea9615eec3c6ec9f6dee057b446813e0bef46f676d032c62417c136e695ac280239441f07c744bfe7e26420e1b0c8840f0a4e1a409792020e540fabd590c73c7300301419d2bb66a69904d46cc8418cd3d07777b52b0148fc60bc13aa08ac90a33fac7a04e2cf7a13d4ccf2d2af0aff8d42366d73f8bad3654e1c0e872841c8c9a39952e5de9927386a2bcd67f96d948b40a0ca820d1d7a84809f3bfb617770cba57ad14940e63484f599204e0ede7dd7db5034092dffa4bad194c0ec361d82813af312b31649129d8d58acd750b6e5fe1a81de0e0511d2af6d751182c8c579743fb81b97726c62a3c7f549d4c0e729', NULL);
INSERT INTO tacet.records VALUES ('audit', '\x05ebc6bc9ea864f77a1c98df42e70bf9', NULL, 1, '\x51017aa8cb79511d280fa60ac2f18b3625d9b22d5286cabfb4ac53862fe68c13d1e846d971b8970df2847c85651efd38ffab46a60b52450f6a58cc72aabab265a437c0fbeeb8529b8052f1d335edcc2d1dcab4e8819d1c019be13f9361572ee68c91e35e232eca43617bd49f205e28f5c1174ac4b553be2a3d3638d6d150720fae', NULL);
INSERT INTO tacet.records VALUES ('browser', '\xb487525b44b739f76fda657a7a48c5c0', NULL, 1, '\xc211bf6a0fbddeacbcd0a2169eb4fa8e16118b6b77e0397d5676878130015c5dbb1ef02b81dd2c89eca7e814e96dbefa36da70b168bf7519943acde1e3345676542a85ce4d4d1efbcc2fecc29f70a6c2aa7fce88eaca3875397be44cca99ff96ba602413050714ffc0ddfce19888006ff18383bf43793d540923f492c2ba4ed2484ba296acaae56cb56b22ae926c6589f90ad804e34080483f0c3e8baf970eb7f385149a3a246a712f26b869272d92f1441eaf76250091de80bdf6cdf18379dfa076e16e094f614862bb180c1ed4ac7f580de6825616d4d1a055d4cc2c74eef7019cea3efe36dc7c3859c9415dcb10fd41ca1f875ff5037e4292605a53e68cea46d12a3cfa95ce452f684326c708c0612bb99985d9c5c3704969a9dfd61e9d4f48bece3a7d4a96cb40cb3896aafa9bf59ab3181ecbc8ce084fd58bf56a4e484931be802e0768a39794366d681a1c8c291abd58ecbc4613efd23098e31f580bd515826570ac156fa8000d3e3bbfa8a4a8d5d99e464cdf7b5970faa1cd7e11d3cdc71c474e54bd280f8959aff6fa04e5510e6d56bc63accc06534ff05d7260833f1125dcdfb663fe763f969745509e3272777e1f5ea84b02d816fab3b493d265792be94c023564bdf5c5597b10b80f7d32bb16309713b0d68a3ad5c260da2b7119ba7a6a3e568e880c713e2c03bdf173bc', NULL);
INSERT INTO tacet.records VALUES ('revocation', '\xdcc74a863c4637bbb9f0366bfc077311', NULL, 1, '\xf0b63e02c450cabe09727c960fece070ee26477ed5653c8e61215da1b4189cbe71b4c8d2d9b8d4772cf8a3f52359316c7b', NULL);


INSERT INTO tacet.revision VALUES (1, 1);


INSERT INTO tacet.scheduled OVERRIDING SYSTEM VALUE VALUES ('#3902400000005', 1, 1798552800, -3608743310799382041, 227, '\x59a81addc26c7da16e8112d1a7496b20', '\x2b61f5e2feb1f30e80570c999a969ae1bd3ac044ee1f80d68695d249fcc8cf8f96f9eb9d5b01688627d778e70372283bfee238a35d93005269362794edaae08602453fe4bab071c7783617eaed03828a7b93edb9b5e257a6b588b8fc1006d665ef895c343f54446fe3eb834eb6cf8b2f5b558fb80236e520d24bff11738d356b31993149a82f19bdfa01de0b9b9defd8035bda0950ff55d5d84f0ebb2ca5ed955f161d', 1, 0, NULL);
INSERT INTO tacet.scheduled OVERRIDING SYSTEM VALUE VALUES ('#3911325000008', 2, 1798602600, 1387301281938868915, 226, '\x700baa9b3aec009b2dd552603765ecfa', '\x1454402d40f8db7cdd53632dfe03cb5078529db410a2f1494e0f7364517a4113d9f30d8ed8e70dce27dcb5691763f1ad673d651184a145cedab2cef01f83c2992d8e0a50ba7065f734c8475e982f17fbdf34860426c77a12f599fd359cad482aabfb5e2d296e13989a0b0390315c23cdd1c47f4d42a0468b9e11e581b771bcdaad7b032a50f4b3c88745c656f2581d197fa80a73619c5638b85caa2935d2c8289e70', 1, 0, NULL);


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
