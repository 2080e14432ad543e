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
		WITH gone AS (DELETE FROM tacet.records WHERE removed < before AND tacet.working() RETURNING revision)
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


CREATE FUNCTION tacet.remove(INOUT h tacet.head, places bigint[]) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
BEGIN
	h := tacet.unhold(h, places);
	WITH gone AS (DELETE FROM tacet.messages WHERE seq = ANY (places) AND tacet.working() RETURNING cost)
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


CREATE FUNCTION tacet.unhold(INOUT h tacet.head, places bigint[]) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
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


CREATE FUNCTION tacet.unschedule(INOUT h tacet.head, ids text[]) RETURNS tacet.head
    LANGUAGE plpgsql
    AS $$
BEGIN
	WITH gone AS (DELETE FROM tacet.scheduled WHERE id = ANY (ids) AND tacet.working() RETURNING cost)
	SELECT h.messages - count(*), h.bytes - coalesce(sum(cost), 0) INTO h.messages, h.bytes FROM gone;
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


INSERT INTO tacet.aliases VALUES ('#3874492500009', 3874492500011);


INSERT INTO tacet.done VALUES ('bootstrap phone');


INSERT INTO tacet.endpoints VALUES ('\x2e0c4f227ff941cccc5ab30cf9d78c91', 20812, 0);
INSERT INTO tacet.endpoints VALUES ('\xe3ffb8c2a48eafb49cf1fadcbaf4bfcb', 20812, 0);


INSERT INTO tacet.format VALUES (1, '\x5d0df3b4f8613c137ea884dd0fa42d63d1594ab406c34de2734c5eb4d381153d');


INSERT INTO tacet.head VALUES (3874602378583, 9, 6, 1446, 1, 160, 1798307940);


INSERT INTO tacet.messages VALUES (3874492500004, 1798221540, 1798394340, 0, 354, NULL, false, '\x0d184072f90eca8ff73f21b1622769a4', NULL, '\x53607aa5bfbbccfc475c3e66c1eed44513a80469135367ce272cef52ecdaf1d8859f7c524e10306975bbdd5c01024e6810b306a7c92e0b83b911543e80d01378a84b04416f42d5ab8824a53cf0c9b010993e2ab43c90e60b882d31260b5eed9d6e0e3d7c52db63c9898314d806268994dc7d80f349eda2b56b75b49f0e5a42194b486a7a3a622c1b2480c3a7adc3f47286c4e53b98eecd6dd27becec467a67179b7beca4245c58ce56f4231b3bc446832e62aac29a04c2f4e809a98de4419b76402488584722e1c140a22017b5de6e98cd16947690f2619b39143e10c0d342a74f5c47261b95d08196334c64906e51be783f1670c9accdb8d907deb880eeaf2ab56063aa84c058eaf831cb3f681d3c344bb8d682b2d41c86501e4a78925a15c4b2bf');
INSERT INTO tacet.messages VALUES (3874492500006, 1798221540, 1798394340, 0, 159, NULL, false, '\x0d184072f90eca8ff73f21b1622769a4', NULL, '\x9807b44a425903b5de3992289647a52af0376b6f8860e98b4cdc7afd24d782affe972ee2a2ff74f043c081389de2cdf6bbf413c46083baaaeffda8c98cb0788df683d7bc640794cc0cc39db3e44d753857f1a3e24910593aef78e650ad87bd');
INSERT INTO tacet.messages VALUES (3874492500008, 1798221540, 1798394340, 0, 333, NULL, false, '\x0d184072f90eca8ff73f21b1622769a4', NULL, '\x41e0774c8f33e9500382afc2b6d5ab4b643a188735b648050be5c6b3ae1b49c82cfa727d48f562e06e468d35ba3933b72465c4e0ec88416a13c64e949f03866249f56b9678adcc36f744b9b768fc3054361197d4e5abf4219447f0a138475890d72525b95bb0a63a55318bf3c20c766e6352aed0dd593a8cca302f7f598fee5422089dd7ca913da83dfab9d474cb21099a84023ac28c8394723db00bf54a55a65cb0e0f46dc381fc8a0359226b2c1af698bb44502df97d0528d4ed144648dcd56118cbd96f4a027c4249bcc69aaf0431d7af212830aebe3beaff8176185c73879c58c534e9eae79a6d24f176837e11d83c4036ee18037c3cc9f5e314557c8c736c9eb33150ad4e9412d04690a3');
INSERT INTO tacet.messages VALUES (3874492500010, 1798221540, 1798264740, 0, 160, 0, true, '\x2ec92d2e0cc7c562dfb85a3a832d9179', NULL, '\x764ba09e5da02553b9eb0fe3d9a22660da68cd51b34a000902696a9e89d1481714ea3e4c1df1022024b5e291a67abebbc598c20697fa5c06f5eb4779cb8b222e635264894340928086e287dca11acc65cff6d6b309f6b1f165369375ecb4ac6a');
INSERT INTO tacet.messages VALUES (3874492500011, 1798221540, 1798264740, 6506116504658431137, 214, NULL, true, '\x2e0c4f227ff941cccc5ab30cf9d78c91', '#3874492500009', '\xaa1c2014013ce3b2624ce1f765c206efa82fe12534edced61f3d03b5f9597e13e1f124d78904b37ff069c2ee084af463939239b43d8f770b75bc951a860eb0e9fec12c982b91d64c15ee333584cf11d2bd030592b7a2aefc9d64c3c0df8e0a0b43d1439663b22b93fdc58bf7781387161c7255763b49e677cdc8300e88e12492684b19d83eea9508fb1f3fe5edb423b10bff240dfebd');


INSERT INTO tacet.records VALUES ('tier', '\x00dadf24c0378c52fb5cf34bdcc2e64c', NULL, 1, '\xb3980556a3d8fc3ba4426d24fea011d536160e1fb87f9c645583fa7cb5c42b859d1ed9f3c98fa2c05719702505eeff44de76b70f6476c56e29005b9dd2ac806d444465679ea243e27e4d9a01db8dc61482458d19b4165cd4db234aad7c654e2e5d9beb28a9c672b815c17acfdad2ed8d35f543bd73ce51335d9906720bfe8d7259ab4740b5b51fffbff72353bcddfa0c64e602261875b6c4e772d96296a105b88e4045ccbe1048f305dde381747f4c98eb6ffa0489c4987e367fe122cc427ce22f4ead2e63cbc09a582cafb7be86045e8eaba93cf9f3103c4769648d339197dc4db7f6c1e6c620eb968316ebcd02477c83ff4f302e2f52881a9701d1df892204b1e84b65b48b', NULL);
INSERT INTO tacet.records VALUES ('user', '\x2726d3a9433c4a737ee1ce92912c3c78', NULL, 1, '\xc1d8e671789f4a595c45a25d48563c9e6b16d48852d3835f9095eeacb81cad482676ed4630eb86c740d9ea26ce60579f389ecef1226979c52a108562ef97bf419e688e36734c053054c674de4965d9346d99e7e2c855b73b8c65a6b3592de5758598ed27813f58b79776b693c79e3a5c5138925682526ba3a1cfedf3e644c0003abd4744442544c579644e99657acd22a78021712f45b2fb', NULL);
INSERT INTO tacet.records VALUES ('user', '\x0e8efb01caa955b1f69452145917e358', NULL, 1, '\x6f09fd54ae8187eb337bf3487212591c054b2b1f337c48da5449a09edf0aea49e6c49a3fcd98b12115a5714c6acb97f1dafbccf6187860deb733120907d6b96b921c8c60c17dc5f6bbf414546a993a5e93ea4577a80ba7de8c4bee8131cf7e03e2a8eccb787354640ddf20837ad0da00990617d70a8c0d2ce2323b83b337c6f3bc833c9fa7e06b73fa7db0515f1ca2eeb719c51b42f9c6b0afcfc8f558de4a42a2d17c868ecd6789f6a30ee21bd08ab1776f0797a21ca2469bfd6e8fde3dce7e7fa1145a3675779db29c224533075888a902781326de081342361585e8f6b5063667e0d2e2376291eaa520db', NULL);
INSERT INTO tacet.records VALUES ('user', '\x58f7e6288a889e4314372420fdb05037', NULL, 1, '\x0cdc7a9a18c33895f6dea64343efd23117e822877049a83c4798b2b93a03d096c8ec21d3e0dadbbaa87dc39428caf4202a5cc8994717f5cfe366387edc42c296368579b949d3975e94ef5c5f73248003a415c356c6ee2f33f08daee3769c9db36f49fdaa8b11f67f3a293233b173bd5377fe6db99b27ffd5dddf5851e704c01fb2478601adfc1ceda38c373a911aa773a389d95d6de78118d03ad5ee9aac3902225003d3165d8c081e311b34f2d25cc6a28a70f805ce8045', NULL);
INSERT INTO tacet.records VALUES ('user', '\x940f11621b1978e57758de829f29f9a4', NULL, 1, '\xd578c678220568219d5aa9370f814ae7e11690f94f021c69f537abaa737d1dadc6009a1560262ac57154d88f86571ea3b86f267531d6f0000a0ca1570a2f4b424c9822e7c980f35865fc54da6268b2d5bda6b1e1a939faac6ec00c926c4499717b53db3305c95b2a467ef69e04cb42a2b812ed231254a315ab8111e1e459cd544307a1902b13a0fdbc36add8f9a55532e7e9fb4700b64107c725bad69b74ff11c1e7bedb44266deb72b72b23571972c5fafc414acdca2d911041adfeea7cb6c3768d2cdf0922c56ce7c73f7a2095288e60a5178c43e8ba449200bf578ea44829f75affecac78180a0dc9fdc2e4506b8af06364de5855c12c90b4e16810d0f092a491831b0f19c7676bfb30d0661caca06404ef23b03e09ab893a9de72e5b482c7a0579a4ad8cc868327f45b45ee98454092e2bd6a33acb8e2b37568389804fcf17ce2ebe620491e077caa812404ea09323af6e81f50e46b20b11adab582633325ee54568157f1784d6515dd3894f8cc1c0342a0b54da62ab213ede25ee8d69ba90cbd8b13c9bb75478e8de607b32213f7bfe9bb834b59f334dbc1d4f8abeaf763bef7ff02e2801aa9a3ba3cf173eb7da793a4a8239e9fd36e9973db5fa390c996c9dce1de5f2fb6a0957d51f71db8923484d8e12859b2331f40bbf3a7e339f6c0ba116c20c1822b3818281cebe3499d7b142e0120fa221e592c9393115d5b00dcd9f6449e98428b1101e8b808deea26cd8fd9c30c94bfa41173ab4bc9fe469be2a7ce011f20a5418ba9a9b7ff4fd4b53d96f9e2793aca93aefad80ce1e893e145a3d22b7cffc69a58754ceb91b97478550d663252a89dd0f39fc4c1770d12685686db7cd5cf762284969b4e66e9f5749f9034e79d9f64e4ae50a306480e2e7c0ae8391cd657d46c8665feb6df75f1b6bc29c9a8594991e3def57084097f6c75db85ea5dbd9f760e4a97a2d8c5f3c5c63af01f3f0a36f2cca5660db676215bda0eb86e4638d896e2a09b91ff7ef855cd35975f932a379117cd19e72a2bf65b4a07f962673a865785f0cb34a9ee6238ed4a099ddc85ef5c0b27dce53587cdaad4c247fe9cffdcc518a34dcc53418d4aa29c245e88ae1668b0488babe4e4f', NULL);
INSERT INTO tacet.records VALUES ('user', '\x2f5b030fffc3b47e3b22b866cb830a4d', NULL, 1, '\x2e06fe3eaaa6b7331e3be95745f15d5224cebf006e4dae2b8044c7dcb7d13e54cb83565d6029939ffed5bd350d517487d3bd40ed4669d163f236cc2e574c06708a03479b6830eef7570796b7995ac617adccc0edd396c8378c66488ab6d0e451320185da605fe532916cabba93de075a073df64dc624e49da5a5c646cefc1cdd520dc6f09eedd0e74620d15d8bed7a2be92984f263e814b6f26f6778a01aee1ab3c85c3f00285cbe9d53218ba09379cd9556a1cf4a7cc68507b68b14784f7c978b7f445fdcb98b6c774d522a5fd0b14c394132dceb4298d6e4277a4a67e4c30ca1fb60cb933b5a3c7365f8b674f7c7627f4c8c64750e9bd120db0496c6b8535c2db7aa191a893e4f04c3ed2200d46e347c2d28eda2bae8d6fc06e84031380169d9f9ecacb3eae6f94c29179612649acb1b6fc3ee0aeab91b46e3c396e5bf4a0ad061d98a903577da6cdfab6c5de3f46b24eccb07cfdaba20672d0084575898b36996f55298d07198ea11e5321e1a41c5870ab61752de238d023a1e75e21d4bfd2f97bfeb93bb7443fe0b946b812beae25c1b1c44acb37d0ff94386d24137e11763ae45128b1acac7f041459dc4371195b8390955ae42c671b08093790f163ce3213ca7935bad6d3fa4f01e335e8856743354d5033821ce257c', NULL);
INSERT INTO tacet.records VALUES ('user', '\x9f2755808555019181eb12060a4342c8', NULL, 1, '\x5be4c7d5acdf615e05e610d7d049bb759e3b5f6497691157671025599668570f0a8abca7571df73bd1d9e05ede162b3906606e6bf5b5f881f4ab78ed302c07b8df70fb63a3bb5ae7c8fc3c088c0d91d03074aa4f713b733369d25b937df891a0b274a36a6a219546bd17da79d970ee5c95f41170d0cd8d497085c1c28aa71421cbef2658190f6b266e88f4ffd9', NULL);
INSERT INTO tacet.records VALUES ('owner', '\x2e0c4f227ff941cccc5ab30cf9d78c91', '\x2f5b030fffc3b47e3b22b866cb830a4d', 1, '\xeb95ddc330d2c089c5c83dcf56684bf5aec26c52fb0077ea8c449419f78cf8a22104a253b9eda2eba0785dfd6edbc96dc786e1ed4ea66f0124b2e84451213d39e1e7a2d5618a', NULL);
INSERT INTO tacet.records VALUES ('owner', '\xe3ffb8c2a48eafb49cf1fadcbaf4bfcb', '\x9f2755808555019181eb12060a4342c8', 1, '\x49cff40ccd3cc3712a5d20768947748f9681ab4b6d397a02e34485aab8d9d872f8d185301f3729e93ea0021ed9a3b133e6363597911647c36a04dcd613820130d4812b53c5e08ca928', NULL);
INSERT INTO tacet.records VALUES ('binding', '\x1404d2b15640c56a605c41022a5eadd1', NULL, 1, '\xd355f0f0f3e24aa078348a0bc43f129235ae054e5b491378cb8ca0fb69c2098fb6bad490ff1b1512775eee5bcf5e791e71559733a75220978db147a29b3a32ead50e98edb460604e5254c6607e5d874f5b713f582abdba790e6f99ef601802c4e99c4a1d1e452780b7817e1fc21053932bfd3be18d096f87288096d2729088efc8d0c2cd3af6ec1d36ffe9f05e7c53c632f7d8d10008e0a6160b391c39cb2f8aa0c03d9c06b73f2afcaf0b125f558a31fec2282b0810341b20d7efd0bf63644e9f40dda11c25e390929f6ca84aea5dd0e950d41ac87dfb90abac9f9de0e9b64cb9e82ad7e7294566497e49f8e99b99fedf354777d38764a9ccba08501d03b715475e99fceb7b262e1010f93a685cb1a2d407713bea1debe4eb5063c65dedafd930333f3bea47e30962733d1459f8b7fa3039c77c2e0c61386251d34108b76bd718134c36c36e387b1c7a1ba76297b213684fe0fae09405afc4600644cd8a32d08b5e4fa2d07a22066396c618d6edf5b1aaea234abbd52ed3c160c3240e7ec54cc9ce4ceb59dfd73486f257342bed7b197b6f7eb1b1bb847acb634d2b1fc960079e88a27473dc2d189b1313847c34888cf54c833b77d9fe36febe8ebb5ee0f7b68da6756834b8c3a0739eda0e18a8a5bc50702894201079d493b13bc045283bafb36deb31ad684166f1b6880f4b6f3e6fc745d47b01e9e5a972c231dffb45b18e91854f3952b806300cfa5d6dfdee1d496e74daf3db9d6169f1756eba775f80336e5d8a7ae7b1c9de656775367d1780d46ff2d85d870f10c552067c2b4650e9ed34caa75c334ceb0d83e5c94168529be71a215c077b48f09a666e54c178a35ad84a17445ea9ed6f34003052dd9d7fe8ae5c08b30257155ca76b8026a7ea0cf2eac4fec450ba374d824479d735f11ea4ba3600f25fdd108cf29f61025816b50c384abf9db2cdf990a6abb7ec3e3dd46949fef5f85b6854c53ff4c59d7ffda7c53f8acfa9287be88747a01242ee8f5c4f56701ca06b34d8b5ec5486c003b27b305e0add3c5c1972b50fbc57a556946187002349b68ba01453f619ed6076ac69a584e6a844b6bdf8ee1d4625c3a1bca107b3859489ad23ed19b49297ea7b4d214ec0d922b5b7b72104e16cbeb98d9b85e2f83db588f07ee493ae0155c877cf3a73352106f3d2f006213fd7810fe0e3c01a5b126c773f4d58fbed0d1b738a47815f936aa11f65d179680552c8195d0b7f603f19e9a079adfa0c9673e91ce432966522a7257206b7be8469dc3d08d7ff14e0029832c7d28fd9cc346da5ab9050d06b3563115322902d1a0bb566980e912c6e3a8ca6afb8f5e1a407b24b41cb358df5ca0ede101ab6399fa624633e5a5d60cc0675fdb4c0abcbe8f6702fd8ef76f884ecf305fd39ccb6e94cf447f98a76a46f5b8c525af8f2082fb1797e14b1038dcdba5c00bd35ece435643ca02b5dfa3ef5328c8616bd52743db5a102e506d43f26ed2e0b1d4135254da7d8e7251e396a5633cdcb7328693aa62e3d53bf188a2d55391c8b379c80420e9be80902ff99eff9a731b130a70a234f379083a2dbcdf81854db088ef8bdf818757c83ba46d38694241adcf4d12b1ab2e4d5e2b65fdacbfd121442622ed3ef5b5ae564a336564aa5c6aecb15d8e3a1f52b5dc34ae38899bdfc31c35b2a9c4e0c338cc8b72c989b658cf9841225e103005303e85f4b09508e6cc07bc50976b44bbf581322884c6d4517269dc3ac72733fed76372caded5a2b24496ab0d61b2fd3d61eca3cc5dcfb4b266a56072b819e38f41a6826955f9cd64f5f9a3e146437ceeb647ad62125bfd0d4e71dd617e508334a9a624c3d32bb7d1a88f9453816190bd4f7689bf68051f92ecad50d6b68851e5fc36884e26793939ea4818a290c76f8569092e1cb6bd21de345743baa3aeb87890b3669c587f02fa6ac516261071e43ae9cc7a4dadaf3a312ab7d15d5ef9a5d', NULL);
INSERT INTO tacet.records VALUES ('browser', '\x8b2c0a883cbeb492a3e354e04b5d255f', NULL, 1, '\x72ef65e4d90ba1f7ff0a257e1823fa67bd100242b52c23b9143ecd521688072b9d8b64769f5c526ac9bcdb22da2cecf26acb0a74ac3d90b18a9605bc78b30aeb6256b513e92b38008e9ee94bde4795d0613369e8ca241c7e7520b2d780fd2fa25b79e1eb66e05ccd5b94bad112a3a89ca211b8293c0d470211098a9cc25da7fe09d4369aad78eeff01fe95b56de569b0eead83a80f8fd658914eaa674c9a3af34bc573684a00b5381070fb514d63dd126fbad0880a8bb4161664e44950b4b9632a5f932fac2fdef0aedd9d20743b6f52b26c5fe8f3129c3f648f0d8be90d7c768be0450f73b4f4de50de5be0cda6406be4a04d90dae848c138d306587e5c5d0b3549c083a6d4d856900d1efc453bf288b1dce59ab2b2f66b11b440bc55c2b1e633cb1570b267269df71dda011ae3f227a66a78b74c6856ff8a6711de3e4aa59a35064c6d1438ce334cc56a9e136ae631c873fb7aaa1ebe462ebf7de3016f1487e3dd9a1043e71e02969c45ba83387b119bdb0e68e432b9c4ed14ab39cac68061ebe29e234437178b4e6113ee761d672469fc96bedb0d8848d37bd64a47b35a8a1c2e69a843c5af83824d455d4920d98ccbfc759065124475ff2c0a1dbc3dc435785ff94a0e9ae4bd3cbbfbc20649c3854e46326a018e7416572ace8c85aa29d21a47a63d151b5ef0', NULL);
INSERT INTO tacet.records VALUES ('revocation', '\x829f6dfec1d713d84483870e0f3120d6', NULL, 1, '\xcb270bde11e6ba47bc551761f67580ec0fe0e256258d66c70b2ac294b168726e0837fd947a083e1ec30d8a15ff090748f0', NULL);


INSERT INTO tacet.revision VALUES (1, 1);


INSERT INTO tacet.scheduled OVERRIDING SYSTEM VALUE VALUES ('#3874492500007', 1, 1798307940, -6835367441394640223, 226, '\x0d184072f90eca8ff73f21b1622769a4', '\x9715610420f10cf317e3128d4bd481a349fa6ecd9685ec549fdc0f16f32669b9f2a1358c7bc636bd52f22da1c476a79db1ce55c44363a07bcaa06dee36fee8c6ae1f38db15c3ea7bd3d6b665c51a29719ffac887bb8eb47226bcbd412b2f7f99587148f39bf2d7db6e9e207f1956dd55570f13d6fc6e1036db9efdde2d0ae0e5c09a719a0954593e828db37780826e1edbba2aa4fde2bf526efab5769ebcb399da84');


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


CREATE INDEX endpoints_last_read_idx ON tacet.endpoints USING btree (last_read);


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
