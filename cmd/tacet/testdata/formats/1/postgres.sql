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
		WITH ORDINALITY AS step (action, tag, id, time, expires, push, label, sequence, holder, cost, sealed, n) WHERE tacet.working()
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


CREATE FUNCTION tacet.heartbeat() RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
	this_second CONSTANT text := date_trunc('second', clock_timestamp());
BEGIN
	IF this_second IS DISTINCT FROM current_setting('tacet.heartbeat', true) THEN
		PERFORM set_config('tacet.heartbeat', this_second, true);
		RAISE INFO 'working';
	END IF;
	RETURN true;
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
    LANGUAGE sql
    AS $$
	SELECT clock_timestamp() < statement_timestamp() + interval '1 second' OR tacet.heartbeat()
$$;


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


INSERT INTO tacet.endpoints VALUES ('\x328589a6f5f341ccb40a597c39635da5', 20812, 0);
INSERT INTO tacet.endpoints VALUES ('\x697df8b494b7ec192ad2dbb70b0e00cb', 20812, 0);


INSERT INTO tacet.format VALUES (1, '\x85e3c242a5e97cfdefe8c8080e8edc701bb098de44748bbbed3bec9276ad6433');


INSERT INTO tacet.head VALUES (3874524860588, 9, 6, 1446, 1, 160, 1798307940);


INSERT INTO tacet.messages VALUES (3874492500004, 1798221540, 1798394340, 0, 354, NULL, false, '\xa092d0e6d2cd880441d150992fd15ee8', NULL, '\xe743cae4f45002a8fd461d7a5e456f7d9c4aed5e5c6d6862dbd088132d74350643876311902da60482bf90f2128e03bf4dc3f22da2441b1e41c383f112ca32dafee673a2fb04f7312b234d1d55e52c3278cb3e8aaebf8eb30433ffc43ef69d0736db3970647df91400d6156aad1daa9ffca820526ce68da6157f09b11dcc23ad625c64251f74da8a995ddc33b0a98bc0a54efe63f1e28059bfb908dcc77e221489246e7d053d419224dc4fdb71bd1af03fbd9dca2b1ad47da29f4b22a4df5a3c2c8500e55cf7f2381b852b200ead86636575647356b9f6b480a48cb472ab574446871c9493cb3863bfc5c89e0561dc08e6418df5d0922abbc63aa0450177877f67c4900d5924cca3c9a33fa8f99d2d30630414fd0e53f1820d96fa829d12c39f9e75');
INSERT INTO tacet.messages VALUES (3874492500006, 1798221540, 1798394340, 0, 159, NULL, false, '\xa092d0e6d2cd880441d150992fd15ee8', NULL, '\x3d6ffdef8ae05e250774a3df18c57e474276fd1c36cfb786e501e8b0bd0e730419dcda4ce34bfa265bf910b69566b64d34e555ff5a5d4bf7cc2cfbf0aed310abb9b31496378571ec87dc960c5de1fba69b511add4585bb712b4bc411dd1402');
INSERT INTO tacet.messages VALUES (3874492500008, 1798221540, 1798394340, 0, 333, NULL, false, '\xa092d0e6d2cd880441d150992fd15ee8', NULL, '\xba8b5e224d2ca11ff60c8c44d2aa9131a74d7c52e9c35dddbbac7337ffbce1137df3224debf295ebebbd724c2f3155a17760d6d68510f0779ca52bf11efce79df7d9017a24209f2b8d1908ebf3a5a7b837e2d15e76d031a2a19b43e2ef5350ed5cd5deb5a261ca188a9bc8906f514d04cc8697b015feb9d719325f7f35d91f29d60c534f86e382b19bbf006598124f5f83f6c05c8c2576a7c244ea77115c1b00080809fe70fb434d78b0d57b19f2dea36185443e57318c21f304b6523327ba41baf0b395654a38c32a3d484892feebdb44d282348897f8ee0ac487893e2c93d33d1584bdcf572b90addcf0e1deaf7babb6409dd076213cfb2152e3cce62a452b691d7fb60dd12cebb22e45e770');
INSERT INTO tacet.messages VALUES (3874492500010, 1798221540, 1798264740, 0, 160, 0, true, '\x632b13fb01b03fbec732359427a4f272', NULL, '\x5dde1693f2958fdc75a8b6b45d2e829ffcb3b136826e0fd377c6f018c8d28532df71d618bd0b3dd7e37e4527287918f053fe30adefd997b51c5f45acf8ef1eb037599479d33a7b1ece5d2088c65e0ec79d327d4c9e6580649b1f32c699ec94c4');
INSERT INTO tacet.messages VALUES (3874492500011, 1798221540, 1798264740, 6040401133454857261, 214, NULL, true, '\x328589a6f5f341ccb40a597c39635da5', '#3874492500009', '\x8bd65cbfae9e0e54cc94ae458833bc6821a3032a7c4fdf36f0a14fa10b31175d6ebb77dddb12dafc6ece8ef2823ae7db99bf1a01bbf00f6c9fff70db2468fef46944279066bd83c07d3b0a55a51c2d365192e037a9faebace162cd8c8d070239be341def258e8592a74d6483a7f4a29fa3f377ffb02301837511a9aa86b74f8810e2776b67c712b88c3f636c51843b9d83128a4d6e77');


INSERT INTO tacet.records VALUES ('tier', '\x61498de710625a92380056ab193986ff', NULL, 1, '\x9e779f527c8dff866d4a412f5884252599c5253c75dfcc99461c5fc5e5e15a74647f6d2ab31e3af08f73833cdfd4d5ccdeddb43336aea1aafe880856058385bdbdfc98d459a821553f5fe106cd2a79f8d70ba93e630b882637e80e8e9c6a568b44568e5598185985847b7cb8ec75baa49ea436f4d6c25e50b0af0ba9b88f0a35b9cb072de82a951804d02b0e36906fecff15e72014bc3a06429520477d77ef1cad6127362cc56b70e8224fa445b255b6bb8e09a4083f6d6e1892f7aff24fccc4f7baefb7fc292cc4e6ea78bce9db3caf2b00eec9dacb9d3cba279bbc986143e490c667b78750c2faba9600be786b3339b7bab8ecc315ea8dd96107e837727a72563526ecc165', NULL);
INSERT INTO tacet.records VALUES ('user', '\xb837322409d69726a958e720c294a774', NULL, 1, '\x95faa263de0d794bf031c617353d31539dc65b0e762739ce690104681c30bb52f5bfb1a2ac4fe3e36a353e026bbed4c33416ef382a1ee5931d258ee502d95dea027a45b3198530212858192ed899940c71a0257e4f58388ac0584f06b8b306509b8c75f587787283e46913669dda7a464de468df059f9efdfeb71700450d8c02dc60c04f930378ddf767dd601f2a2895a7c24a4b9b064477', NULL);
INSERT INTO tacet.records VALUES ('user', '\xe7f44a728fa17383b7e4aba5570f3645', NULL, 1, '\xddda2b849132ddd7a54ca0a407ec7b12e013c64379723c10980359354c9b1e78c74bc007ec5be6c8195562e909aa02ff0975a2eaf8d4844b6dd81b4d9b7d0bfe5dc67af65f79fa6463ddb6352c82fd8e41d6adbc01e04093954d2d9ba011205b93ea71031b40de1b55233071f14d43f675f77c429a39b1f8f680de2fd8bf85e4fb2b23249a03fc93a35cd020c9901c12a52b5ef83e2b03ec4aa85e7d55a3882cbd4166801020eda51fa65869d174da7ea2962e621f5c17c0a5d05f27afbbc16d18456dcd9173f256cdacbb866b70f30576f598f7ace9450ca753ba66737ddd1deee2b4472e45bdbb62f2dbcf', NULL);
INSERT INTO tacet.records VALUES ('user', '\xcf6bfbb7159cc161ced1800e7aefe580', NULL, 1, '\xa4f4524c8b62ef57c5746e4b8f823bea5c4676ae0421d845be56c01c0945e540f380a3feb0a0b764b33509cfd918c2e6410e3b427838448779ed4691ddae4b745d0d50afb29c12e5fc0ff3e0c0c992a02bbbbbece4fce302f8291e37137de7e0dda7104f6b6c291c714fd64c57273d1036aee9dd81ebf4960f773c38e1f2a2fd22e34caf1ee0783283d56219deece6a3767e25ef0b70f9dea8be25f5261446942965718340daa77e80b72c9712a864a63110ae5db40b5f95', NULL);
INSERT INTO tacet.records VALUES ('user', '\x4f6fca6043e34bdab39288d2c7a24f1e', NULL, 1, '\x4f486e6bd6746cd9c8ebe617a6717f1cc3f46ff3164c279d71a0a70dfa585fe09c91ad7afb2666884c11a4014f4e30ffaf88e6e31d8503b7983d695486d3c7171d40121f87a569a85d30de53542c62f8c88986e5b41cb39463aa125ee377a903fb2b12ab11b4d3ba1d274d7561971c465ea1590cb1d220a2eeb6bd1b615b1cbf419bdb18c955a7fc063b84564afb850ce7267383d836c9880f263fb80e61648bc6dbfc0dc41d7d28420cd8f726eeab8a44a529287725b5187aaca8701782e4d4cbb45d0d051e350729bfb02cb2e3ada3163ffc5479365d29fcec95f6ffcfd4e678abfa85392bd907764f2ef012f959b278454383c83da794a0006d72696f6066cea3cfef398736339fea37c8c34b8f042337c0ced80b001aa7c2daf12ef5f26f88f1afa4287d95bfbafcacfc76f194e65ae87d200033238d7e8fc36ebe3163b9ca9f0d613af9787fb29929b308e5714963a5df7f36e363e14a0b960ebc3803ac385afe15b6a183697dd5496858b0fbdd97280b7150ad6901b4958e06ccb599f0b238bb72e939298a6196186207c7c31001dcc2eff5c8f45577b5fe9cab273a31426efd2b259b38e1821b0e8c8766fdd386943c92da3fc17f2ab05fa9320e49c14d88dcd18bf4329f67a06339d4cfb5c6184552e8304dea52c3ff5f8bfa33a5dd28af78e609a82c064898d5d4a91996075f07370140c78809cfff1e39e773161100be1a93c381e379bb447036c870e16c6aabc5e0849ba40e50b2f399401eb411f647c4c88d150b57cf4c5c41839ca6c8f0cbbe2f36eb71a66eb08bee93ab527eff5562e66e7a7caa9929c33ad61d9d77f3847807bcbe585661e429e40200486a3c5b6170e6a3f47ec65bf5f1dad910a90de22b707b9801af4261480bab78697874b984a90ddc0ae0b35937ee8a06dbc0947794d517767f6de4829fb1627a27caab8ae46e25f77797d2e3ae5cd811fe9965e6abbdecd156d197a6a16294bdf5946dc0965d51f6bcdffdc98d05f6f3ec435cd70fc2e8a9d5ef311970af2a1addf87ffa7a7a5dbc1dfaca532560e9215bc69aa956917dbf89537f6234a426a335187c865554bf5f8137befbf2a59ee8ea35a553c36eb82d15d10de5a65da3f5aa32812e08bd618a88df', NULL);
INSERT INTO tacet.records VALUES ('user', '\x7b3aae0940ee2df23436bb9dc053ab1f', NULL, 1, '\x7e6f3bbb7afbbe980b3b7560bc9f79552c28fda99dae444c8c4d99b396f8fef2f6ad1707ca3bb358263e60a3db3ed46e393581a6f3f45ec40df7b509f6260c7812e9b3d6752627f74160c17914d994ca6e5c7f699843551b6e69bfb59202933bcd6cb5121ec6d5c92af73ca6a02bdcc150e9549df101298527e4387c6195bcd4f7422facf2f81dbe6f23224687e881e048e7d8688bd440bc2e492a03e0fb001bca541826462c58714ee8baa3b53ff7891d693d2905f7a2d66fac26dbb09d7c1b676bdcd3500994e76c275594ff76b5e90d3964a1c31a6a6f70f6eb53dfa38f99ad0d1a272cba2408352436fbe775d3e00cb078c80067426bbe767cb4881945f54a0f99747ae2607cae2c4be861c714cd274b4ccaac0d6aa773c257ce3f8d8af6b76c2da59e58e494efddebd93e8ef3a6865f28c9d2730f326c489b0cf73e28577463559c10d9e4ee9807b741dbd37065379527fe61b0de847a42ba08531763058ae08ab9f7e2017c3b9d741670a96a9e3a0c9370485feb3eb1bc530da95d18f45077196024fb897591bb4d08763771c2e7acc40ac5acafe052c84f5c6cfb13ab4bc191352af8b44badc379803ce1fc821bd0386254ce1b6a0eb76683a2c2b2ff060cee4eefda6084af9b003ee707966bd7eaae82344cbe555b0d31d3', NULL);
INSERT INTO tacet.records VALUES ('user', '\x53dab75327e87c526ac73e830ec6350e', NULL, 1, '\xb4f0b4576df15d55c7a837c1086f43ca34e1d9ec19f307aa076abc239e0826eda41efb4276f5247360e272a9a45b5dcc73b5804195f2589b0116ae75c5a9021b41ea787f5da3e59b30b157ffa5c75d7bdea4b62cc7f5e88bfc87f0cfa163e97f0e32f12cf68cb32b9969e0091d10b664d2f029cb80775eee2c8db4dbf27010a273fb74333880fbebbdaf2ac850', NULL);
INSERT INTO tacet.records VALUES ('owner', '\x328589a6f5f341ccb40a597c39635da5', '\x7b3aae0940ee2df23436bb9dc053ab1f', 1, '\x6e8c7449ac519688581852343c6bf35246a07200e9dbc6660bee0dffa37f1768411ca34af4f0b6400cae7cc3ccfa011e14b7f5af855bb5bbc49af5c46917b3a65fd9c5cd3951', NULL);
INSERT INTO tacet.records VALUES ('owner', '\x697df8b494b7ec192ad2dbb70b0e00cb', '\x53dab75327e87c526ac73e830ec6350e', 1, '\xc987a4a298b24201a294dd44cc4c1eaa68a3fad23c54ff941c568fe88f515dc90ed99d9e0b5c576c5395b3de58ec17a818cab6864864d259774f9492040ca7c6560d8e2f4e1e49e0fe', NULL);
INSERT INTO tacet.records VALUES ('binding', '\xa356191ab70c25c87a87166bd2904ad0', NULL, 1, '\x93f7da7cabfaeed656839b64608261a2a903eb235935ed1a210c5d8be4b6b64924e82c5ec5e389f075e59481bded192fb845c9f1b202bc0a179b8b44167f24d314ccab229f3182add47eb37b01245584e7f5ae19c8dbdb3887fbdd932d5f602caf3012e44bb272a23f47cfd68731a4399c4c0e1b2e1d47e2c1be422aba8d31979ce7866e340bcfa3aa507dde2a7fc51d40055b2b5f64b1b41bfba12d7adb87b43f0614e67a0f75a8ab55b07ae7480192989855e7d5a22ccdcf5736b3011fbd964943682499fdd742a4a276fa07052d44bbcbf7bc2f345a8294ab80a766642eab32aa0aadd4917d84c26836ae94bbc58540b391b2b94f064c9383bae4afdd6ca9ecca57e499356dc67c5f6e1633e44b4a3efb4cef01d2b598741fadba91c7fab4bbae421e9c1697505bb3fa90bc4089c5c02bafd22b7e4cd19bb3db86ffc448e782f26fc229da6996ffc080292534792f47a7fd5fc984d83f7148da11f768ff7ca22ca15e7190d992b748f3fb7e35073d0fa84fef1347633e00f9321a15476eb7f5b47b16e8adedff1acdbc022201e7d25824288d0146b6ba2f3efd43d4cd65c7578ac6ea65d705b7d7e7c8bf631996b64c6b8da890574abc8fd6b33067b23ba4f3b9f995339044856411b2097806d6c4b8a92cf4a84f4be85f6d2abc6dd28460e2d966ff3e9e27760686b9eba622de59b92b1767869c8d787b4f9aaba77b4f8a3047ff274958e14f6ec5529fab90ca7d05b47f78bb5f1adabd32e97c4ce266823e6887db4cd4f4b637b4787bea9a44698b4b21ce5dbd95114123580df81063d622a64350848f0c98095371002f0b20737ebf68ed391eec3bebb91eba0591244fe1903f1e7fe19d8142eb4a7062faae5986d664ba3d4b4a17a985561ff80007dfec58ef24955d71e4b88f9199e4f9781648434a76c386fc57b9c4cb056cee80eb9221c1a4c53a30f5dd22dfcb0318d72ac0e9eec0d6d8fcab00acf3cdd4250c09836b901d8497d08f9aef113649ed2cd0e112952f1d30a78291db4cdfa7c9d15817697f980c804e05c5a92fb80182ae20cbdc3333bb40688d765188d50034198dd4d5aa477494b8a9c872ec18d88dd926f128556a332b9a29f082e3c65b6f80f5b9a1cdb614ffa9ccb3dcc8e8518752dbb76ab5c52da6b95da46012c77639f8688d09def85443e1bb2c43e88bd7f944602f83db7d504a762ddb985cc9d4ec8888b1fb4b09617c1fcef3c8db63d3ffd8725bbdc58b85386d67749f377bd902ef416a3386df1e2c74cb0ed8d435eb2b486eb2a86c8b0cc1410242c2ac88b10a3a26432f00c948424b6ee7602c2e212c5e09175450066a303be5a7119654ea8cfcba209e25d899fc2da8b0981769adc9c621e19c81e4ff6ac58319d88b83c62ddad21e5d80157a44cfebdf5e388ec2cfafee803301fd679e6c48f4c1bde8e7e05364103c5d5162a6521804edca2b326fad98e1c9845767b3bf7b80ea1032bfca56add2d6699feea440e46b44a035788fd0ab7f11d7ba536bdcfeb31680df80c13c186150224918c65bd6395f1285bc899748a1f6cbae0ac99e664ac0f3bac2852a11237ebccf7399a111507074a76fb0a3a2c5f38f75158e2d56145f2a5345267c2335b81cd2092fa5b4ecdfdd6e6eb5a288f7afe7e1f6320033c1f86f34ff5a0ef6a1cb10bcff85fd1cc826d392261a880b6dd5d03c1d09814ab6f4ecb6f5ca975991820353e66fbb1540c1db089de3620175ccc683b8a967b1f57c3ab8024515200f5e2ea276ca7f3170a34d036d96b395ac79ece53056defff89cf815b4b2f22409fb54bd44d5859b8c4119032acaef0fea358e00e56b51bf566e1c475098ab284a8bd7c08eb6c45168ff6923e690a64cec9501fb80a4c4e22fe264e994f5444f390ede000ca09c38717602550d5bc0d3d9b7efa90fbb2b8b87a3dd66154d2d97d69a2785e1bc92dc812c7a54819dbd8c7eb30660bbfb927ced9b', NULL);
INSERT INTO tacet.records VALUES ('browser', '\x401a7d0216e3e42133df73ae4492e0fa', NULL, 1, '\x567ee73a41aa14a0ca9a6fe040bd8daf1770bdd39236542b1df5f3ba823b110f8cef0e4a35bb1585b783c30a3df364de4874855e57aa76d3d74be4d3a84a334fd3e615d035d7577667904da510e7c7addbedee3ad29c7486462934c22a53437e28451779fb2311fb839485be890deb97c93f98e890dc3c9248a4f52308fcbfefb33bfc217b0feeebf617541f27434e909dfee7b0303aa9f1e9ec603ebc70cdd1afc3db1bd33eecc023d630690fc5e1c364c2829cf147cfe148cac50c147c20e1dedd5dd01134f7c8d774de49342bb8a4c0df295a3ded3060126414174e6abbeee169cc3e9a72a2c24f3fe0659c707bd1eaa3bb88b51c38a282334629078f46d6480781e60af03346d7986a09c1a740b8342b6ffc2821ea086d2f8dcca93a3805ff85f71a4cf39238a61ba56143016a6088ed3839c35dd354f7d8edfd748fce4003f1c7ba3c90c4c0e093f6a142c851fd47a741c115c9de285cc880b59a5e76f9dd9d92126572dc2939c1d3da2404ae8e7632ffbb801ae1f4acf05615d9e36390eb528681acef98fe92df3105b1ed6b8838878cb6206a8fc9a1e8eeecba24514ea367168252064883b995808ea5b7fc0580b615df5c10c1468a9027578e8f2286fa4209fad00a78c7ea38fcfe4f1d51f8f2a52bed6318c2c2b551169dd77aa15267cebe5fc68149e9fee00537b4398761cbfc45', NULL);
INSERT INTO tacet.records VALUES ('revocation', '\x9dab048c31bb95ea083d3cdc59421e9c', NULL, 1, '\x53c699b4c9e0acfbb5da85c79aff136ff634df844fc36bd431398d3ba3a42c1fc2e51e34c8da87389194eddbbf842eb5cb', NULL);


INSERT INTO tacet.revision VALUES (1, 1);


INSERT INTO tacet.scheduled OVERRIDING SYSTEM VALUE VALUES ('#3874492500007', 1, 1798307940, -9000727659373498945, 226, '\xa092d0e6d2cd880441d150992fd15ee8', '\xd8dacae6f3421295767f6c7e8225630647ed7fda869806323efbccd0f9115cee10ce9fe655c54d1a41bfed93a7e392319c55f663d3f7c9f8cb2da1e7d21af9680286978dd0adf4ae8d90d7987e3abe654efafff8adce8fd90702d719eb6021b4872a9a575d570ad79fc94293e0f4f2b6e2655439edaa6480577a16c792f9fd59a2f592190c6ed9b618c62719c264383d4b01b1ad3f718e85b145b5b45a37320974c6');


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
