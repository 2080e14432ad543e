-- PostgreSQL database dump
-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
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


CREATE PROCEDURE tacet.commit_batch(IN this_node bigint, IN this_batch bigint, IN least_place bigint, IN size_limit bigint, IN held_limit bigint, IN holder_limit bigint, IN label_window bigint, IN actions text[], IN tags bytea[], IN ids text[], IN times bigint[], IN expiries bigint[], IN pushes boolean[], IN labels bigint[], IN sequences bigint[], IN holders bigint[], IN costs bigint[], IN contents bytea[], INOUT previous bigint DEFAULT NULL::bigint, INOUT outcomes bigint[] DEFAULT '{}'::bigint[], INOUT totals json DEFAULT NULL::json)
    LANGUAGE plpgsql
    AS $$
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
			h := tacet.remove(h, ARRAY(SELECT seq FROM tacet.messages WHERE tag = s.tag));
			h := tacet.unschedule(h, ARRAY(SELECT id FROM tacet.scheduled WHERE tag = s.tag));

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


CREATE PROCEDURE tacet.expire(IN moment bigint, IN most bigint, INOUT removed bigint DEFAULT 0)
    LANGUAGE plpgsql
    AS $$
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


CREATE PROCEDURE tacet.forget_removals(IN before date)
    LANGUAGE plpgsql
    AS $$
BEGIN
	IF EXISTS (SELECT FROM tacet.records WHERE removed < before) THEN
		PERFORM FROM tacet.revision FOR UPDATE;
		WITH gone AS (DELETE FROM tacet.records WHERE removed < before RETURNING revision)
		UPDATE tacet.revision SET horizon = greatest(horizon, (SELECT max(revision) FROM gone));
		COMMIT;
	END IF;
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE tacet.head (
    seq bigint DEFAULT 0 NOT NULL,
    published bigint DEFAULT 0 NOT NULL,
    messages bigint DEFAULT 0 NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL,
    held_messages bigint DEFAULT 0 NOT NULL,
    held_bytes bigint DEFAULT 0 NOT NULL,
    next_due bigint DEFAULT 0 NOT NULL
);


CREATE FUNCTION tacet.move_to_head(INOUT h tacet.head, tags bytea[]) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
DECLARE
	places bigint[] := ARRAY(SELECT seq FROM tacet.messages WHERE tag = ANY (tags) AND push ORDER BY seq);
	place bigint;
	name text;
BEGIN
	h := tacet.unhold(h, places);
	FOREACH place IN ARRAY places LOOP
		h.seq := h.seq + 1;
		UPDATE tacet.messages SET seq = h.seq, id = coalesce(id, '#' || place), holder = NULL WHERE seq = place RETURNING id INTO name;
		PERFORM tacet.alias(name, h.seq);
	END LOOP;
END $$;


CREATE FUNCTION tacet.remove(INOUT h tacet.head, places bigint[]) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
BEGIN
	h := tacet.unhold(h, places);
	WITH gone AS (DELETE FROM tacet.messages WHERE seq = ANY (places) RETURNING cost)
	SELECT h.messages - count(*), h.bytes - coalesce(sum(cost), 0) INTO h.messages, h.bytes FROM gone;
END $$;


CREATE PROCEDURE tacet.reserve(IN places bigint, IN least_place bigint, INOUT last bigint DEFAULT NULL::bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
	UPDATE tacet.head SET seq = greatest(seq, least_place) + places RETURNING seq INTO last;
	COMMIT;
END $$;


CREATE PROCEDURE tacet.save_records(IN this_kind text, IN keys bytea[], IN parents bytea[], IN contents bytea[], IN seen bigint, IN rivals text[], INOUT saved boolean DEFAULT false)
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
		FOR r IN SELECT * FROM unnest(keys, parents, contents) AS change (key, parent, sealed) LOOP
			IF r.sealed IS NULL THEN
				UPDATE tacet.records SET parent = NULL, revision = v.latest + 1, sealed = NULL, removed = current_date
				WHERE key = r.key AND kind = this_kind OR parent = r.key;
			ELSE
				INSERT INTO tacet.records VALUES (this_kind, r.key, r.parent, v.latest + 1, r.sealed)
				ON CONFLICT (key, kind) DO UPDATE SET parent = r.parent, revision = v.latest + 1, sealed = r.sealed, removed = NULL;
			END IF;
		END LOOP;
		NOTIFY tacet_records;
	END IF;
	COMMIT;
END $$;


CREATE FUNCTION tacet.unhold(INOUT h tacet.head, places bigint[]) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
DECLARE
	held record;
BEGIN
	FOR held IN
		SELECT holder, count(*) AS messages, sum(cost) AS bytes FROM tacet.messages
		WHERE seq = ANY (places) AND holder IS NOT NULL GROUP BY holder
	LOOP
		h.held_messages := h.held_messages - held.messages;
		h.held_bytes := h.held_bytes - held.bytes;
		UPDATE tacet.holders SET bytes = bytes - held.bytes WHERE holder = held.holder;
		DELETE FROM tacet.holders WHERE holder = held.holder AND bytes = 0;
	END LOOP;
END $$;


CREATE FUNCTION tacet.unschedule(INOUT h tacet.head, ids text[]) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
BEGIN
	WITH gone AS (DELETE FROM tacet.scheduled WHERE id = ANY (ids) RETURNING cost)
	SELECT h.messages - count(*), h.bytes - coalesce(sum(cost), 0) INTO h.messages, h.bytes FROM gone;
	h.next_due := coalesce((SELECT min(due) FROM tacet.scheduled), 0);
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
    seq bigint NOT NULL
);


CREATE TABLE tacet.format (
    version integer NOT NULL,
    key_check bytea NOT NULL
);


CREATE TABLE tacet.holders (
    holder bigint NOT NULL,
    bytes bigint NOT NULL
);


CREATE TABLE tacet.messages (
    seq bigint NOT NULL,
    "time" bigint NOT NULL,
    expires bigint NOT NULL,
    label bigint NOT NULL,
    cost bigint NOT NULL,
    holder bigint,
    push boolean NOT NULL,
    tag bytea NOT NULL,
    id text,
    sealed bytea NOT NULL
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
    sealed bytea NOT NULL
);


ALTER TABLE tacet.scheduled ALTER COLUMN arrival ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tacet.scheduled_arrival_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


INSERT INTO tacet.aliases VALUES ('#3873142500009', 3873142500011);


INSERT INTO tacet.done VALUES ('bootstrap phone');


INSERT INTO tacet.endpoints VALUES ('\x0c47cfe244e7bc6d87ea4e018f5bc7b6', 20812, 0);
INSERT INTO tacet.endpoints VALUES ('\x9b3fe6989bff318ad2d060ffd9ac9c06', 20812, 0);


INSERT INTO tacet.format VALUES (1, '\x74b934f78cc88e5ebde5138d26100766040621feb049d9d2cafbfabaf6d89fc6');


INSERT INTO tacet.head VALUES (3873400125355, 9, 6, 1446, 1, 160, 1798297140);


INSERT INTO tacet.messages VALUES (3873142500004, 1798210740, 1798383540, 0, 354, NULL, false, '\x49369752bc814503b304893e74750227', NULL, '\x2edfa577daf9f2d49adde1d8f2452a49bcb7cef3f013cb068143b5e3fd068a3e585931d6efc5d2cdfc667ca51ef4d5033af48b2b93a1ea37e484b9859ac3083b975d2e8ebbf5d6c58a86c9ec70e2bc5b5d87ac6e72dfc5d65f1643317b28a69e625d67b26e80d62b07bb965b1972d2ad9f86be2189f57204354e32e36e75df0be7af60e235c21aae39003bf17fb3adef44032b24ce025ebbd460d197a7008253e0b4210a519ab1bc0140c0f5aa8182d6e3abf4fd417e365d4764339624fc13e7ae84c947f655a257946b71dfb2dbefa058c3a52184bb423ca569aaa8210ed21792855d5432333888d0b54008b9a95f568933d5c8e872888a3c6ee28f4d1d870ec006373d45e5596ca4266fc7cecd65238967faf888d6cda32d8ffa6140b37eeb979a');
INSERT INTO tacet.messages VALUES (3873142500006, 1798210740, 1798383540, 0, 159, NULL, false, '\x49369752bc814503b304893e74750227', NULL, '\x02e5b0d27089669bfcdd5240eb9b32076964138e550ac5258178c3c93fa51ee58c2c5e458811c63d9e97b8e12fed6949a0309053f911cdc3d5ac601a76bac6d9ac99adb4bd0629dd376b4c9dca9a9b528ab778b5c6ec99f83bc00b7d34e7c8');
INSERT INTO tacet.messages VALUES (3873142500008, 1798210740, 1798383540, 0, 333, NULL, false, '\x49369752bc814503b304893e74750227', NULL, '\x358f3f98cd765a6369e67c688a900d375e02f402d81579bcad30193a79d06a37e1eca0242e57c32c4355064bf6cfb192adf935e156a2709b4f9384f0f78cc9856156d888c497b5f1c5a7bf40f1932f0121157247283a12a39f8042eece8d3f3e4ce7beacb9959cba273d57ec13a8941ae4c16ed19b08308b75ee53d236347d3bcdbaaebfc80462285c9ee96ba243625cede02cebe835f5a09791922129a4ee5426828114380a3e6a2b54880c70d17a95929de4bea5889b3cd15d42367cfa1489d6f134479c51b5a8837299b723e2f030a5882c091530812f20a6e770e3ad60e4b7f243750f764505f39dd8775044a87de58fe2cc7170471ad8d5bf7f50003ff5fdd6955799179a5e773eedff9f');
INSERT INTO tacet.messages VALUES (3873142500010, 1798210740, 1798253940, 0, 160, 0, true, '\x609c3db8f2982ee6abe2519fd406c257', NULL, '\xe25697a4d73e407d2f80e4b3efa7ed53349c907937c1c92c8fb0e3caa018f5bca898a1e1affab956b0a3ba8b2cd44fa2b7a5172d5246cdf7e11771c3d41e063476e279b766d526acad1e8baecc8cb48dd539e12f65031c536d5c70e7f203030b');
INSERT INTO tacet.messages VALUES (3873142500011, 1798210740, 1798253940, 6011536571417641549, 214, NULL, true, '\x9b3fe6989bff318ad2d060ffd9ac9c06', '#3873142500009', '\x2403e22fd106263b29e6d921f47a47474e059470906750de755ec9ef552302aebdc71cdc554502b526b8ba3a165feba6618858dd412acd0dc9dce493dff18cb529c63571fe266dbe8a61fe28e0e91a34d8d45653b58aea32ff50dd741821265b514847f20579cf5e7d0b64115a69f7ac34735ee262742d943e9f70262b05f9edf17a0fdc549c2ed316d050ad3dfe115d5a922240e748');


INSERT INTO tacet.records VALUES ('tier', '\x016043c672d54b55f5ba072c5651b168', NULL, 1, '\xdbcc09651f11cf402444ce821621c2f7d65813850d1a1ea021e65de0c5f6418968a5309c076a9f19dd59439fe0200507c3923830fe7b5d4280026ccec6879f46c7064235b574f0444375d9ecf6f9e4e1a6376f7e296cf66ff83b3e275f00fb2194e83cba3dfb036267f28562a3d1f6b0703e32b0f8d396710495d573ec01b3969dc4d9a7454e80b8e896f0ae7d50c7a424eda65f388349d3fb525538af6e3eae11fedae61ad49f8cc43d696a39582a9ac6eb65a0679ed9dd1fe09917851faa797627bc984915a41306dc49f50c3ed4cdc10b190709a1451899c61199d863332594060feae8f1f226a151ae59addb000d18b1d14f7b0bab0a9cfc6b2e7f0d52e171607daef8f9', NULL);
INSERT INTO tacet.records VALUES ('user', '\x2e679e42f97c7918f56e847c57bea126', NULL, 1, '\x5496cd94e32e23339cbf34dcd90a8336f15487182d289776943d8a0dab4a22ef4f4defee65f35a03810d9fecf556d073f7e584144b4c8e2a03ae178f970eefd0356aea253297d9119cfb0921f00f2fd4c81314bdf19d2c7acc00126dba9e612dc00e3d4757bc1b0d3a4c1aeca1f474b3e4a3536f2ab9bf630d33d07e684d9e891a56ae1e1891bc62d9a7804254599a4d1f846ad03d176fed', NULL);
INSERT INTO tacet.records VALUES ('user', '\x49a83661a7ab6caca28715df6f927670', NULL, 1, '\x2491efdfb0fb8a832622f247caf1721e1912cd94e862e733b6caca8227b30c20285486e2592fdd1ee60fc11d19da2e4a1179ce2311170f53f68e4514e75f68ab9f1b69950dbb74ac2edcef51b68f78113275e80309b76bab3aaa94c4dd21930c231746927bb684dd7e4d36f8dbcb664442b595636d3adee4407a42ac91615256fac6693377cf3b8b348aa3542f35d8aa340535c14cac0306518170d99bb0dfd875281e5793aa37170f918eeca409a5d0775502c37c33ac68b63c42713092d8508788d5ea058a8f82f817eaf76c81875579fa7ff61e018c3db3a710e0abdd6db3853bd56a5f850f61cf63117c', NULL);
INSERT INTO tacet.records VALUES ('user', '\xfa50a35489f2f26bac026b4cbf6b631f', NULL, 1, '\xd75877b8c27f0a03a5864997a3cb374672cd502ef8f22275d31bfbf9f8451f32d4ffd38efa74492406836c54429a7060f6ecf3989bad76a7ba54645d972ea219b12cfbf821d55d417a8778894281c27f319c50724b84b87f63088167d4ca8caa75e3d2a2aa41579fa549cb855d0a06489c583155b9fdf1e0b5293e885f3e7ca3058e0fe436bb69384029f39e20817a49cf130084a342e3115e81ff545f7d1f83d0aac964b44c9fd61942e174f843b1a810e823565f8faa7b', NULL);
INSERT INTO tacet.records VALUES ('user', '\xad50318599ec5ae2ba7716f668e21103', NULL, 1, '\x9464880282cb442f3147dfbb079155f072c4063441cc7217483ccfd2d3462207fed36f1a7976a5da4d904e13785f4b62fc4e211de392b41c1ab9fe9f04ac407558eb94e8765863140a128260b21043a4a48a2311c3fed15bc68c60c32cc0a5ca04d27a0c0a63d10414e5a3ed9f7dc29248fc8b31c9b88e1a8ded1b7a670e4db0bbe2b41f174dcd2e50add4650c4fa2822dfcc13903fef24413627bcbe84d8bd39d901c74dd944297d06d3204483c9cefa431eb1cb69e408c2b1f8b309991901c4e8246f440e7b01272c5f03a45a651a7cebac4fe2e842172eb1a163da6dcb1b3e1eedbc38a798d5991104a056250b907f622c91f8e897ae0fdc211910ec4b9ac9d2cd7b92a764f80ddd64a6b6819d3aac8b05ec0396ea65a76fbb89bc64215ba489916b0bfcc40fb3c5ca41fb9cbc83e0698a6f30c4745c2a30f63f3f841399636932f4abfc361feb603dcf25af70b6184b81af433df8e6c7b959ae82867ae6341a80a7d539daf141a275f8002dbcdf1c2b4a7ac23a0bd3fc9ecaaaa3351d919a5befb67a3f16155955a3d8e748a9eda0ab1f1c100cbb08e64a5b5ba709b5fda418f0ebd20ceb20ac7b7d77366e7ade1368d5c366279957ce666f9d4c528c481a00c338e5aea7614aa9277e5d427fc19afd49d20d17212c089eec3438d44856b8ae99c72b3f6e242d5280fb6ab76c4abf104146da49a793adbb07bb60ceb16ab12d18775b922d870361d03e02ece1b37e453c185b49b7311856a2896b05c77402ca8ad9f6ee0b9c911df7fde568454d05518e6214f3808f6349697f2bd79005713e974d46d3c1e92b8559e6078b28654dd3c3b119c43a8fa3660a158f6cfe007e43ea1d69a52ff89207e1d35f658a5eb7326fc49ad36fe7cecf08f6a82f7a2c380a4fd814e37369d85c9373124d7a5df1f74f372bf671bb8a5611cb43cdb6ccfcf743746b4f53488245400e15c2ebfa31333227169392574a691939b0665bd0a03fcbb4ef99562a00f7d6d754034ad162e64982f103efcb27fd5d467672d9a4dab88838adc04c289c446f4bea57f286c12e21f996c0f48e552d92b6f36ce814b5df93e6a3947e78310676908db136fdf1257e191d6b196574a2773629ea143e0bb90e258', NULL);
INSERT INTO tacet.records VALUES ('user', '\xf1c018cd860928a70501a2347baa8bc6', NULL, 1, '\x557d7f8ae09e19f4f61fb30d5eb29f8a068a82dab85df8eaec92af64a165b360deb226dbbfe9d0585c8ac4b5297c52494aafb80a297f9e8484a2383c095f2a9a773d96138aec21a8fb591ff43f3cd07e6f5ebaea69ad2968808f23c161be9e2c0afb9d02bd92566d462a0f30705fa0d60238b7a090845a827476bef81e740cfe6f48ae2eac708c0dcf13cf8cb400d9fd34f22c682753b7505ab68fbbf5fd7abae74d131036135ba3a28ab91cfac1dc2d64d2eae8223d2077fd7c902ef76d7a968c5ee8b257b102c6078032ad150e092f61367ad50cb7adb47e2c0902996fd5c1daea4b2e62f81cdb54136b3e41bfb8526994f0d43592fde1a1721342d44fa74cc8c0e0f71795c7d829035bf6b80565e06d28e5b6f29e08a568369740627d042f128b7228da0f0321fba28a8898c23c1e8e5ead5eb7363119b421e44fe37d4a66edf350f689d9d1bca2b238f9281c0f55bd70b8278cb47de283e56049d8865d9962f25f8decca400affdbe1bde40e199535976d781614907b9dd164aa69e99923aabe6e65b3b10ba9e019bb98f9f824f9757df1d50c4aef847c290bf70e1a8b0e6627b66fe26a4afc19b42373fda3e3de1bfcc0d386c10301a8985ca78707a6eaea8444f39a8a4cdf80430ad0baa357081c969d5766aee459e7f0b263a6', NULL);
INSERT INTO tacet.records VALUES ('user', '\xba12c52871da8c6fe4b26b5fb7426afe', NULL, 1, '\xb55e5abc993a79d0ecb81904eb67166cbf4d500eba4aa66373931ec3dd3b1cd1511419361da93a3ad34958b98385231f1172b480c2234d64aa61f4941e7003f12a3fb4c5c7141bff6b53f0010dbe67fb20fe11e8dd8c7eb518a291d90cc5a3177a52d1e6d025bdd6061582a028fa71837c5de6a5679eeae33a225542778af3d5ef4b3576ae94eb84201f32565a', NULL);
INSERT INTO tacet.records VALUES ('owner', '\x0c47cfe244e7bc6d87ea4e018f5bc7b6', '\xba12c52871da8c6fe4b26b5fb7426afe', 1, '\x152e5b14e85972e6e428b8e8d9dc370866455ff9148b51c096482bfd92c13a2817457ac66b82ed7b6032ed1524cc1408f98952e282f45e6ed85adda7d98dac8022b2f3b8b76a13c0bb', NULL);
INSERT INTO tacet.records VALUES ('owner', '\x9b3fe6989bff318ad2d060ffd9ac9c06', '\xf1c018cd860928a70501a2347baa8bc6', 1, '\x07a7f97224b63e52128c489441e71ae69e974f48a42f4b982e4057fa38b8b22e4fbe11c5044eea8a554e37a6f31705d1a0d3548659e4f39c1075b88662351788f97e79f2dc39', NULL);
INSERT INTO tacet.records VALUES ('binding', '\x4ca7b4ffc9817df4ff5931ebaea97f1a', NULL, 1, '\x19da2e8f03f9fda72309bbcd935f71bf619bbf36b5c579badbfe3578f77071344f85a9efb34ac155bcfe79a34d95c9e8443a73a2e007571e700a4df5f4fc0403e94157906f2c96ea72a96e274bd37773dd3726772c3b9edc35540fd931e02f8330d11f24342ca57698f74b9976e0d86f08ff09e43d643be72e0ea2d48261fd07b9a0623ea7813f8a7fb2223cde723b80be97ed532af252ef8737c02739ee1ed5050fd9c5ec728317cb9ad85da79ca9324500b8a34b5daff33f95856b1279f6d8798037a312f2f10644df19279288f01406e050583411a13576535291dd662aa0fdcee4c4079ffe0daad7074dd942bff45030a296d853d4fb14402273fe3fb40ca94c5a530ed713360ee488b5bd874c046eacc3166cb23d41ce4f1e8a8cd350d356e0da8ac00b279a690f11bf3a4f10b3fb1c1dfa32abd682656dbe9d6b8dfecdb82746ceb99034a71700bb184a5e42f691ab7befc94f0b233edc936061776d816158e0504f597e2062f414aed3aed9a783c2a3c6df51e510d8b657f57f4de24aff1f6370c643e797c37f8e16d159b7f4af14e19a09745de6afe553ded028aad586b5191eb06dda83cd20121bb2984715bb2cc4a69b03ea5e3c71901b2c7d4d8a2dcc5e6ba6613d53c04fe256675664676e4c2055a100d452bac4bd3f197e2998e64051c1335463ceaf0e503a676aa6513571fa368501b18d1f141b3717a1096bbf2bfc1cb472c7159430601e2573983b4ed6d8c0e7a4396cf52c4ffe67cc73c7764995655e21a223d065272f74c650fd9c6af43fb8b041ce7fc9800b4700fa5c54d5088b6c9407b2755332bfd724de9a331e14dcb865ee941ad2adc1c527271f9ed62e052f07dcbc97953ab1daa09dc20d623d6091c9ca2fe8e75c4de1136cdabbba56b2f6d87446f8c09f8e5f9e60eaa03d7676827a7d967f9ce44f515ae5b94808a099648f70fda6c7c01719ec8186eed4c733159614289d2a3a153dde3dea3841f43da777b352718818a8c434b35f563fd57452f20a1ea25eda275c7b41db35ea10edecd2579a1d1f1a8d88f57e30c16f19856084f0f4b09d08b5ef791dcfca6858e8b5f00b45879bf5946de80bec0908d9edbb428b20ce083c4a1c6230df5fc1d33ef18e1320d5c9ece95e2b8eb53df9aed2e1089ea64aa7eb9c05dd679ff499874d95dbc3586027d50b63240fb5ccfc415b9615f87b071dd0bdaae00d8ce8b74ecf973a0c2443a1b0e550ce1e8b559c46bb6e8a88435988683e28e557cef55a4108ea165fde7a944a187e9a81b4d80dce752d503bde7989a79618eed23cd169fadd5e159829ceefd916d9e424fd101899cffa7ced4ad25baa76695bf98c56b7294c5288fe45ab5dbdaaf6162fdfb4477759b3ab53d266abc84fcd6b863848c0e4dda216ba74857fe1513289d84020697d66b8dec4671b2183cfd12a49c6d89e685cdec95784c5450f5dcfad80945237c8941c124f5fc8fe2c07619f9f628480da31e88af896b9480d7668ac61d68d689bb6291a732961d32ebdb46c8db33bb643ecac9085d516c5edd502da8886351a770482f59dd2f053bbe7395a90b2abfb2dcd0d82982859421f8afa8fdf9a424ad005b7f7e84b49ebd10f2bdb5658c39e4792f0978e09701897630497fe8cbe055111870a990eb5361fedfb8c853770bd3669ddb97e264bf8c288ea421c38c3f46ce04fd64002d3df37770c094766cd7fe738d8d62b44611f11c1cd35a8d8539469bf1e612334c9a06bbcebf2e5fe3ea315864af92b09db8ba0efe4f567a13ecd4085c0d0ad6e1cb6f276d89c053b83b855dcb4afc186d1e012506b4ca1019c48676fba06a257e8b556ddabdf50d402c727027180274b60133315bd805cd2ad43dd7cfeced2e4621e42b5944d1a7ce4f38bad34e09b6dadc5d7211fd1baac772f33e66e5e20adee1d92883741a9d25a162cfd2e6d54abef7765754afeb3b9c3b9b20bca0ddf', NULL);
INSERT INTO tacet.records VALUES ('browser', '\xbddecc88a0fc807c74865197a6ffd040', NULL, 1, '\x77cb1ebd2c7ca90636238b72a61ec2295868536e7cd50e7bb008ff9446d456e3e1f5bcb14206d597d8e05e2be027ec7bb410245e0d15f2d0ad67dcaf18ce4720c00a0f23b9af6bb3d3a65b1794d604120da10fb8ccbafeff9695561a964d95319da716a6bcbafc19f61e9e19d9f78e902afff0a00f9b5ae513a0ac8b9bb213bd800c3320373fe444197cb788e847d65f87c9eb3987cafed65156124becb87d7974f6461ff6de74c9697382bdc57606d05a8fce3dbcfadb09ebaa3073b44a3e414a67279859e2adeea5cd8c37794cbd5bb587413d9386fc231e77a14867d858206da45e117b74879aa1fd60a714aafaa55d84cdae18706cf6e9304385e5e5f3e49d50ed54a685782ad2981190f3cd289d77c155e005edeb44a6a1637fba3cffdf28def1b6baa7b179962f7cff342c28585c204d2f492b4d5bb93d4236a834242bb5b46a41388ae9fc7de7c7e46d59ead47575c4873ebf5e4755474c745bef9fb23545e71136f0aecf8e953b5df23a9d36d2c091465aad52bfdbc315b40fc65ca48d48f833eebff2135f5ab19d6bce812ee18260fd53122939a5257deb714b195f3b0866311a6dc40d9afa4506b9174d0688046a6486ad33f1134b8788731345cc600bce6e7f9c41efd69062f79fd269a1bc9f25ee0b61a03318b56b0fe9d2deeda1b247df60e0043ff2ae1f7c6da844', NULL);
INSERT INTO tacet.records VALUES ('revocation', '\xfe9d5cf19ab93dd46642ef2c91833c6d', NULL, 1, '\xfbd7e8b3ea551d70e15122f818e764997d214288135b832dc22765053f0da80890da91a5ab84e6167eb027fe0b77d651af', NULL);


INSERT INTO tacet.revision VALUES (1, 1);


INSERT INTO tacet.scheduled OVERRIDING SYSTEM VALUE VALUES ('#3873142500007', 1, 1798297140, -4291225677052976247, 226, '\x49369752bc814503b304893e74750227', '\x5b9cef2ef35f24dc62536d056d48750e26f841014dbf03671b22076d5f6afc265345a9eae1fc38555156e89e024543752ba2fe08a764b2357094e3feae91fc861761895f6a46d6b5b009772734bd8b08c6f180b89cb6bcb90acf5cef16ee2b314bd34cef92d71c819c6e7ae5034cfe90b6ea4ff21c8328ba881570d788a4e20f5df7dc4cfd4ed406c2f29190ab65f6813bc13c04398566c6df443a15669f49244bf6');


SELECT pg_catalog.setval('tacet.scheduled_arrival_seq', 1, true);


ALTER TABLE ONLY tacet.aliases
    ADD CONSTRAINT aliases_pkey PRIMARY KEY (id);


ALTER TABLE ONLY tacet.done
    ADD CONSTRAINT done_pkey PRIMARY KEY (step);


ALTER TABLE ONLY tacet.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (tag);


ALTER TABLE ONLY tacet.holders
    ADD CONSTRAINT holders_pkey PRIMARY KEY (holder);


ALTER TABLE ONLY tacet.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (seq);


ALTER TABLE ONLY tacet.passing
    ADD CONSTRAINT passing_pkey PRIMARY KEY (seq);


ALTER TABLE ONLY tacet.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (node);


ALTER TABLE ONLY tacet.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (key, kind);


ALTER TABLE ONLY tacet.scheduled
    ADD CONSTRAINT scheduled_pkey PRIMARY KEY (id);


CREATE INDEX aliases_seq_idx ON tacet.aliases USING btree (seq);


CREATE INDEX endpoints_seq_idx ON tacet.endpoints USING btree (seq);


CREATE INDEX messages_expires_idx ON tacet.messages USING btree (expires);


CREATE INDEX messages_label_idx ON tacet.messages USING btree (label) WHERE (label <> 0);


CREATE INDEX messages_tag_seq_idx ON tacet.messages USING btree (tag, seq);


CREATE INDEX records_kind_revision_idx ON tacet.records USING btree (kind, revision);


CREATE INDEX records_parent_idx ON tacet.records USING btree (parent) WHERE (parent IS NOT NULL);


CREATE INDEX records_removed_idx ON tacet.records USING btree (removed) WHERE (removed IS NOT NULL);


CREATE INDEX scheduled_due_arrival_idx ON tacet.scheduled USING btree (due, arrival);


CREATE INDEX scheduled_tag_due_id_idx ON tacet.scheduled USING btree (tag, due, id);


CREATE INDEX scheduled_tag_sequence_idx ON tacet.scheduled USING btree (tag, sequence);


-- PostgreSQL database dump complete
