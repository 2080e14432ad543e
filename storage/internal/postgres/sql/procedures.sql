-- All that runs in the database. Each migration is followed by this whole file.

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

-- Whoever changes messages begins with this, and ends with save_head.
CREATE FUNCTION tacet.lock_head(OUT h tacet.head) LANGUAGE plpgsql AS $$
BEGIN
	SELECT * INTO STRICT h FROM tacet.head ORDER BY version DESC LIMIT 1 FOR UPDATE;
END $$;

CREATE FUNCTION tacet.save_head(INOUT h tacet.head) LANGUAGE plpgsql AS $$
BEGIN
	h.version := h.version + 1;
	UPDATE tacet.head SET (seq, published, messages, bytes, held_messages, next_due, lost, version) = ROW(h.*) WHERE version = h.version - 1;
END $$;

-- This is rules.ClockFloor in Go.
CREATE FUNCTION tacet.clock_floor(moment bigint) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
	SELECT (least(greatest(moment, 1767225600), 1::bigint << 33) - 1767225600) * 125000
$$;

-- The holder that stands for an endpoint.
CREATE FUNCTION tacet.endpoint_holder(tag bytea) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
	SELECT ('x' || encode(substr(tag, 1, 8), 'hex'))::bit(64)::bigint
$$;

-- The pool of a held push once its endpoint has been read: the same sender in class 7.
CREATE FUNCTION tacet.known_pool(member bigint) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
	SELECT CASE WHEN member = 0 THEN 0 ELSE member | 7 END
$$;

-- Counts messages that have come, or with negative costs gone, in the totals and for their holders.
-- A holder's row is replaced, which gives it a higher version.
CREATE FUNCTION tacet.count(INOUT h tacet.head, pools bigint[], members bigint[], costs bigint[]) LANGUAGE plpgsql AS $$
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

-- Works out the totals and the holders from the rows, after a migration. Senders are not known then.
CREATE FUNCTION tacet.recount() RETURNS void LANGUAGE sql AS $$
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

CREATE FUNCTION tacet.remove(INOUT h tacet.head, places bigint[]) LANGUAGE plpgsql AS $$
DECLARE
	gone record;
BEGIN
	WITH deleted AS (DELETE FROM tacet.messages WHERE seq = ANY (places) AND tacet.working() RETURNING pool, member, cost)
	SELECT array_agg(pool) AS pools, array_agg(member) AS members, array_agg(-cost) AS costs INTO gone FROM deleted;
	h := tacet.count(h, gone.pools, gone.members, gone.costs);
END $$;

-- Removes messages that their readers may have wanted, and counts the pushes that had not arrived.
CREATE FUNCTION tacet.discard(INOUT h tacet.head, places bigint[], why text) LANGUAGE plpgsql AS $$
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

CREATE FUNCTION tacet.unschedule(INOUT h tacet.head, ids text[]) LANGUAGE plpgsql AS $$
DECLARE
	gone record;
BEGIN
	WITH deleted AS (DELETE FROM tacet.scheduled WHERE id = ANY (ids) AND tacet.working() RETURNING pool, member, cost)
	SELECT array_agg(pool) AS pools, array_agg(member) AS members, array_agg(-cost) AS costs INTO gone FROM deleted;
	h := tacet.count(h, gone.pools, gone.members, gone.costs);
	h.next_due := coalesce((SELECT min(due) FROM tacet.scheduled), 0);
END $$;

CREATE FUNCTION tacet.alias(name text, place bigint) RETURNS void LANGUAGE sql AS $$
	INSERT INTO tacet.aliases VALUES (name, place) ON CONFLICT (id) DO UPDATE SET seq = place
$$;

-- The place up to which a reader with this cursor had the held pushes of these endpoints before
-- a restore, or 0. This is change.hadBeforeRestore in Go.
CREATE FUNCTION tacet.had_before_restore(tags bytea[], since text, since_place bigint) RETURNS bigint LANGUAGE sql AS $$
	SELECT CASE WHEN since_place > restored_at AND since_place <= lost_through THEN since_place ELSE (
		SELECT coalesce(max(seq), 0) FROM tacet.messages
		WHERE tag = ANY (tags) AND seq <= restored_at AND CASE WHEN tacet.working() THEN push AND coalesce(id, '#' || seq) = since END) END
	FROM tacet.history
$$;

-- The pushes of endpoints that have just had their first read go to the head, and keep their IDs.
-- Those that have expired must not get the extra time of a known endpoint. Those that the reader has had stay.
CREATE FUNCTION tacet.move_to_head(INOUT h tacet.head, tags bytea[], moment bigint, had bigint) LANGUAGE plpgsql AS $$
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

-- Says why a message gets no room, as an outcome of tacet.commit_batch, or gives 0. This is
-- usage.admit in Go. Free is what would be left; the last three are what holders have now.
CREATE FUNCTION tacet.refusal(pool bigint, cost bigint, size_limit bigint, free bigint, of_pool bigint, of_member bigint, of_known_pool bigint)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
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

-- Takes the steps of a batch, and gives an outcome for each: a place, a refusal or one of
-- the constants. It commits by itself, so a node that freezes holds no lock. A batch
-- whose number has come before does nothing, and gets the outcomes of that time.
-- A batch that only releases messages again has no least place.
CREATE PROCEDURE tacet.commit_batch(
	this_node bigint, this_batch bigint, least_place bigint,
	size_limit bigint, label_window bigint,
	actions text[], tags bytea[], ids text[], times bigint[], expiries bigint[], waits bigint[], pushes boolean[], counts boolean[],
	labels bigint[], sequences bigint[], pools bigint[], members bigint[], costs bigint[], contents bytea[],
	INOUT previous bigint DEFAULT NULL, INOUT outcomes bigint[] DEFAULT '{}', INOUT totals json DEFAULT NULL
) LANGUAGE plpgsql AS $$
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

-- Takes places that no message will fill, for the IDs of scheduled ones.
CREATE PROCEDURE tacet.reserve(places bigint, least_place bigint, INOUT last bigint DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
	h tacet.head := tacet.lock_head();
BEGIN
	h.seq := greatest(h.seq, least_place) + places;
	h := tacet.save_head(h);
	last := h.seq;
	COMMIT;
END $$;

-- Runs on each new connection, and mends what a loss of the latest commits has undone. Seen is the
-- node's head, or 0 if it has just started. The arrays are the first reads that it remembers. Clock_place is
-- finer than a moment's floor: rounded up, it would lead to IDs that look made up after another restore.
--
-- A held push may have been delivered from a place that was lost, so as a cursor its ID now stands for
-- the end of what is left. A scheduled message that may have been delivered will get the place of its
-- due time, which is behind the cursors of those who had it. The lost first reads are done again where they were.
CREATE PROCEDURE tacet.resume(seen bigint, tags bytea[], places bigint[], clock_place bigint, moment bigint, today bigint) LANGUAGE plpgsql AS $$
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

-- Saves up to where endpoints' pushes have arrived, and removes the old ones among them.
CREATE PROCEDURE tacet.note_arrivals(tags bytea[], places bigint[]) LANGUAGE plpgsql AS $$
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

-- Takes one step of expiry. This is Messages.age in Go: a push that still waits becomes an
-- old one, of which each endpoint keeps only the newest.
CREATE PROCEDURE tacet.expire(moment bigint, most bigint, longest_wait bigint, most_old bigint, INOUT handled bigint DEFAULT 0) LANGUAGE plpgsql AS $$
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

-- If seen is given, nothing is saved if a later revision has changed one of these
-- records, one of their parents, or any record of the rival kinds.
CREATE PROCEDURE tacet.save_records(
	kinds text[], keys bytea[], parents bytea[], contents bytea[], seen bigint, rivals text[], INOUT saved boolean DEFAULT false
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

CREATE PROCEDURE tacet.forget_removals(before date) LANGUAGE plpgsql AS $$
BEGIN
	IF EXISTS (SELECT FROM tacet.records WHERE removed < before) THEN
		PERFORM FROM tacet.revision FOR UPDATE;
		WITH gone AS (DELETE FROM tacet.records WHERE removed < before AND tacet.working() RETURNING revision)
		UPDATE tacet.revision SET horizon = greatest(horizon, (SELECT max(revision) FROM gone));
		COMMIT;
	END IF;
END $$;
