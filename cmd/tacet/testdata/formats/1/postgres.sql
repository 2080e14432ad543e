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


INSERT INTO tacet.endpoints VALUES ('\x22c333c2850bdf4ada24433d6c718f19', 20812, 0);
INSERT INTO tacet.endpoints VALUES ('\xc397fe5dbd1d16994e0b7a21c22b6b9d', 20812, 0);


INSERT INTO tacet.format VALUES (1, '\xcd2bffa926fd318246aa9d24d88ed26edf9ed54f5225055829bf326c6c9ae104');


INSERT INTO tacet.head VALUES (3874649801479, 9, 6, 1446, 1, 160, 1798307940);


INSERT INTO tacet.messages VALUES (3874492500004, 1798221540, 1798394340, 0, 354, NULL, false, '\x362cbb0045cabe63457f4f71474d0966', NULL, '\x7c2adc748e64e53b9c5d8ffb3b69875748c1e61e418005cb5bb395de78e5f67fb7212e82da0d28ce51e816150a80355d488496a0176d74460a928601592e818a2f9de6709fe6514b7c45120ce48fb7da40ae31e3cd0fc891c9da6682d7c7677e9a1e6deb485f9542b72ff6bcdec99adc67bd90d744d7b7070b9d966e03402ef1bdf4c97564f62fc24edf1458012139ff7f1ced4e63609e5debed5b8b8c5ad713bd8d449e498b7f765f686e918f3c8199bbb352b030ffc42b3cad9a92c82ec2ba343359887c20ec1c932ecc8252cdf44352e561cd0ed61509287cc15c3940de5c56bfc32cdcb149ceddf33981323ca2b8e5dff30999c82487256d0b4d75375df222eafb5c4604b848bd2b70d03618b909008fee5dc4571b5b31075c4edb91b13b1eac');
INSERT INTO tacet.messages VALUES (3874492500006, 1798221540, 1798394340, 0, 159, NULL, false, '\x362cbb0045cabe63457f4f71474d0966', NULL, '\x8870322636d6f41cd996df5921c6da43bcd2dd9f82cc4c44f873b91222adea3344d2f028daa74cef139730682cc57423fbf310ce1ffd9f0046035f9ed80f1068e471e41271bcfc4fbed8e0b7dd1eafe244b2eb1a68e0b4a664582a7e7a9c67');
INSERT INTO tacet.messages VALUES (3874492500008, 1798221540, 1798394340, 0, 333, NULL, false, '\x362cbb0045cabe63457f4f71474d0966', NULL, '\x40e86125fd59feb19ac8e40a7b8b728f1471cd00762f0e72bb70a569c97133e63411ce6c6d2eedf95f9749e4a9690371922a8343bc4e12b49d3afba6791950db95fdd68343582140289b667e722600a20c5c657c969cd6f9ddbbb5e86414796cd647822918a16258542170351350bcfba3233329564be77414d3e8c424392f6e775708306fa62ffd9a712acc7c4e59f020b7ce1d21e4cdc4c2ce9a6a97a0b354ce44b3845f61d9007675a75b7c0948a8ec5ccaacabf23a06516fe2cfa5d345089232806de931f42d5cc167b8c9e7d1d8a3f6ad5549cb471ebad4364362b3d18e6cf8459eeb98ca24a3ebb344bd5101bc7ae2636734c62612b7847eb1483f59933cdd250bb2cea32f6f84dc3902');
INSERT INTO tacet.messages VALUES (3874492500010, 1798221540, 1798264740, 0, 160, 0, true, '\xfdfbf152090e164a9bfdd0658c8c5001', NULL, '\x6d3e6967a839ca55c6e4263e81b28c5c5606cd595ea278abf31b5bfcf154bb23c5e1a2e98426ab9aa15b9391c8999a94f293bc32a132e80d2b3f4cb10eb0208b23e0267b708895ae0c466c915a1e8fe24aa802270870118e7d633122f53a6e03');
INSERT INTO tacet.messages VALUES (3874492500011, 1798221540, 1798264740, 6065744242091826227, 214, NULL, true, '\x22c333c2850bdf4ada24433d6c718f19', '#3874492500009', '\xd75bce75e21a35ce69bc55c0d82b5bc8fed539a684367b343de7e2e808e074d3a4262d967dfaf62bb64d05f4213de2f1419c41d6dc74535dda4a36b15a3a2f3559715e11df6aa2f67bde9c5608337025fa9cafc3be51e243e6c4394e0975eca017f1c91492acd2714ef3f152f93ab90b7bd797d88f70a51e5aeb4a810d86c14c65e42383201db2fbb50e5da5f8a1e317e835cf77d8b7');


INSERT INTO tacet.records VALUES ('tier', '\xe16203861f258642fe330511eefd3082', NULL, 1, '\x59c879770d31c7da805fc1db26e46b3801e88fa13586c8649e1a89a906b1665c17d217d25a6a26070e924f4a4fbff5ed6cba6ce0e3d91cb39c55918292ac1b4563d15f0b7229fdecdc8af1e4b09823f5703544311b15a73d641da2830a0836a2a404ab2251263a0a3514b7c5e49c696c2672abe7e3f371a0b2c8c439f2c58e1248ea569136d7164d4d9d3e3444c05fca520c8b0d4b6dd074f5c10acb132e10a7caed54cdcce3f75abc7378e3d1e3ae187ecd4b44e555414355e039842618cc5f9c2771bbc92cff359adc024afb9cff6819217d14851c4441ed45de30648723fb5927bb563fbef7fd991fefd6fe210207e94f06d4644f4b7571187111b3f6022d69e7127ee35e', NULL);
INSERT INTO tacet.records VALUES ('user', '\xfe5c1fb3919a4daf91321e494304448e', NULL, 1, '\x33262a02459323129cc90ec26478f474e2c800b5b12f71292f107ddebf0cebf6f0dde0adcd65bd4d753ce33a1373804080037bb4cbaf9d7f27d7e8793bd62ded19893ccde6cbbcacada7fc4928b4088cee656c608e157a56583a03f1b59487f0d37c3e53ae1548460927cddf87e5edec5b595ca4e1d496da5b828d8465354e2751a06d880e6c741393e465065a207013b13c079f569c217d', NULL);
INSERT INTO tacet.records VALUES ('user', '\x209955049b55065b1910266f42403046', NULL, 1, '\x5724c4e6d27dd2e4f88cb8067eac557dc17a73a5fa546d3cf3c08db42f99acd35a0503940cceb51e23d4dddd1c69f11462686c3350352c4654fae5fdc5c78eee2bc39bd6b2202af006c470c4c9745ed55724cdd0ebabbe46c4068b600827dbd45d11340c529d3ff5baaafcc1e3f35504b5dd033604e8ba78dcee22d4b2e700c92f06dcf9b780e4aaaf0400f059147ed6234c2f85ebd8b0acc15bb4f13507b5400dee752d7c20dd5341c0da528aa37e25d02dd74d690d3568e42d502c3f10dfa09170d199d555e1cf0e5bfa99e3c44d5f15058c7d96e0cc9d008378470111a2b2c419b73661fc671e5ab2453e', NULL);
INSERT INTO tacet.records VALUES ('user', '\x7b592b3265eab1980246845f6c4484cc', NULL, 1, '\x391e40cd894aa9da86b73e5cb50953259eaa0c15eb4a49f1b09e4d166cb19423eafbad676dd16440ed75410e704068937ec2f58edb8d4aa4c0c1f9d834031a79c603aff6921fd9f6620cbdc5e4f0c7d59156200629e505ee8e6178a1320fa81800c16091ee03c9de8cd00f57e8cd9e141c6ac139be5f36a346f2d428f46db8a8fd19b849d9eba1f617cdd97ac8fe6714b7f22fa5c8e9f0dfa3cf68801a26329bc74fd164f69364c19d3d99e683d576f010c78a5d1e231c66', NULL);
INSERT INTO tacet.records VALUES ('user', '\xb914439c306f44cff2b53e7cdcbc83c7', NULL, 1, '\x6e56a65578f1ce294d5d8678a73f5b60166c56ae87e596260a7eec12990e4d25d7735a1f2dfabfe6df13c79134304ae69af5c0c2e2d0f52b3eabb3a4a9ef7d9e50cf4dedd3abc0d0e255ff909a542daa5eb9431592dd18e264a4236197e7fa3c0ee9a36a107435fe82a309d51224b9701f1bfecaa013015dd06b9142c86533bbfba719cec6b00236f197f0d53478a17ead3ea21691ffe8893e161860f103b9d48a511db32b9438649675f7b2b4642d2cc38f81ce80fd24dcae9873fbea93d52f5e0fed70c7cea5f3ae5c7aa9c855f1bc45269b45ff87a3554a484b4dc94f8a3f6f62332dfa6a0afeecdda759121fa9c5ce84fb17355f91656530e97e59d519896dd0dde6c10c3e92c5ef2f8aa9fa1338a40e2be6753232e4cc8745cd283a04f0b17ae327cd4028e87e9cc8a31440244093641125a153bcd65ce8b29ef52180c89ee81aee037c2ad600b8c88cb1aa1c4d4b5fee57dd58b2df29f5e5d703d7c8a4a381443cca9a83a49bdf7fd7968add26f5e7ea10c6442acbd145dbba23de10894a08af3e3dd3aef956f56ac04a9143eee23a9a5dce8d5081c780034c17d13e557a60bbd1a8b17688d7b210439187d3c1f14c434d8f0af537ac0672f9fa0e41c4f282b45056873ecd4c64581662f4088b78114271e31893aa2912efe3de45f5a3c811b21ff4a468ce2770d430188bbd9144b3612cf1fcc2c858083d954456de173ae7e78358137a926728b27d37ab02f43e38681cd48efc20160aa0c808d317cd6f0f4b14aa5ce92c416e3f669360370e2c84e5582f8133efbbeb0ad99ac1486d47b4497679be39caeabc8d28d4958e40c5e214109f201d7d2ee14b80714cf6677c7bac879eb31365f3e3f75f2cd1e90369725e1cbaad5427e3bc742c36436e36011b40981f41572d1230cff6b01d88129f6dcf7d8b53a127f9173dea899b9ba0164f7ebe1f86702fefce57c2619170b5d16b801d233ba9e0b119e42db0e19ff16dbf0ad345c0f2f776f4b98a0787d932db842dc34b75742b142e1a6cca899ca15b4403f0ce1256c06b9d93a6b6ee337c9ce0eb57f6b4e756afa883ea51a1b29a310ed18a1f1da18f27bdaef28069ecbc9398cb5ea9a2e7cc5cab0b1b0cfd5f01e5745d', NULL);
INSERT INTO tacet.records VALUES ('user', '\x17ef202ee86d7022583e0712bfad0197', NULL, 1, '\x9eedf6db58e1e000a1929d7afeb37beb263b0ec42371fc4de1a572bb1062aa9d5d587100573e756e8098dcdff26471f2caa86b57efcf7dc4b42ac278bc8c0c4538743416989c44bcb896178dfed9ca1fb36c4760bfa406e6df40e24a94e0a4745ee5e1ac08fafc0057aab3e3ef870e2ba3ece22ba4cd5626ce843521c11534d5c9e1a08b257f78e2a541ca853dbe047eb98170240ff5732406b679a73c6471a2d5c1f3b2f3fb1e1bc72b6060282e5e5b674124c4ab7e996fce79b05ad9a60c9a731e172a5e6d06de8834fc482253063689d3ece52933199c7ff637f42c4e667016b997526b0f428e1a53f7d4383d1a5289a40c3e6760fe2e2533c0c5f94a0002cc4a4b9798099f188ecb86bb89938dd8459ad678596cc65a0e71dff1c23804543ca61a7046d7f06e7cf980757bbbab0c7c6d3fe2d6d920e3d85907d5145d880a4136ecbb4cccd365d2562238a47662d6a682cdda31d0d6920ec7887b3aa37605ef83a9ebb7f8a96d6b0dbb6b241671f762910ab1e521a10cf8ee92e90397ce4e24184f920cfce8730d8b5a290b2180c38f7d2735349d17b9d3ec6d832429034101461d685cc5b62e3c02a220bc29451be07a587a02fd36244f651d323acb7a780f63270671a1457963fddd692b2ad6be7555b7090d0f9468', NULL);
INSERT INTO tacet.records VALUES ('user', '\xd6467b47d6cd4ca0c5a2a3db1c3de3ef', NULL, 1, '\x89bff4d4f52d9ed14f72c9d88b86bc590e9a7f3e3411fd73b95568ac0911bf5710015961d0ff9674b4f3ee19ce1b67adb206c8640c576765fedf295772ea07f8fad7f3329ea2098cfeac01699b3ce4d124ce35d8b7a8508eda57c18c9d57d62ded4448ba02b8f64ec217574fa5f446a9e71cd983be4c1e6d1dcb92c19fbbe00df7e091e651a3cbeff4ca88db69', NULL);
INSERT INTO tacet.records VALUES ('owner', '\x22c333c2850bdf4ada24433d6c718f19', '\x17ef202ee86d7022583e0712bfad0197', 1, '\xe07fdf213741c39ae9e7b90310686618eb025a534f6ac06b85422dfb8358b21523a59650b7e96446e8243f82b6fefe4558a6affcf0b9f494ae155150456a9fe29dcde3b3e7dc', NULL);
INSERT INTO tacet.records VALUES ('owner', '\xc397fe5dbd1d16994e0b7a21c22b6b9d', '\xd6467b47d6cd4ca0c5a2a3db1c3de3ef', 1, '\x9d8583bb6d96d42f5a1330497dd1f45c55453b2bc11fbc24dba955896ba7523533e8bac6285e9e8b6f6e7043c4daab72ec3bb61dd94bb733c2d89054a728a0c2cd3d7f03b0bcb8802e', NULL);
INSERT INTO tacet.records VALUES ('binding', '\x27b5c40e3d6575daaa67225fcf13db76', NULL, 1, '\xd956e63118d58ef4ac09c1c024e8ef38f72daffac03a5e4f79bc4335bbce8ff64e457183d49e045bcbf39907922f9e2711c9d24dfd83636dd5d71452350e360a19a282c446265312f855647c4bd0583e43fcfa5c07ca86c69cca04c3093c6753ac892bebce4741a0b2a3ff96a6f9707effd5b23f2a300b5e9af786fdd248b712a8a82bc5f6f20390d4a2a320f39480cb7e9a9f9d31bfab5d3fb6c4ad202d20a1b1db796cf85af50d33f6491e304e223a99f238f26c3438f814aa363cd9385a5c57bfa4915869d50c1d2831bd305172632f7e4e96c9406ac19b0e4facb721d652199f33afd081f2c793a3b46e49bb25ac01fa8b165e11cf5668892a5a7fdb939a8b115e4cbc498c2621e186077005f0da4c4a235f5cff8111b634d3f53ec2ad0fdb81789b4051cd3b4669a1fb55d858aface7bdfdd32c5c8422aeaeb17cae5d277a592566be70f77056b6154a15348ba5131191656e0175305ef482ccf0e13b16c5a5d169fa93b4ac605f759fd97de4ed5a0d4c93061fae3439fff89153f1e25467d068526288e9c8105f37d097d9917c64eadde68969280a4c9c457b8b58f266d19ff5086d42763574ea052dc0d1aa232992dee01bdbc17b42ff7e73ed3644ea08ab25f5216c001c557a70f6ffb08b479c43481c365b3013b13d9ee2c5800a6887dc0204106c4356ef4b092c7b6930331a97f45c6ba1230ea701719a668fbef58e1425655e154f5fc601f05e6e24b9fd94a6f4f53230996336b219cbe8cf60dcd98e28e8e76546107c51f2af68dc9faca94ee13b12767c9efc24e5e82d720b827284c627f8ad50d251987afc40ad80039291abd86418496cfe890529f8ffef753250b9a5d1d43a3e7bb690265a823d5dc0da391f0f423495d51f7dc8ddbe6ccb24a15d1737708b059c821999fa11e198b521ff8fedfd0a71f757b9cc90903a06c226e541d9b5babea467ab3c43197b9f2a35a557dc84775c11c9dffa27a7ddcdb46f2ba6cf5bdd51b057529dd52d33c63b99c1142f0e82f82d7413301df0284243f7453880a78f2784832b9c64efec93fab30a9bb00c52a1f3b92bb4ec2ac7a1463c0e82b6ce151fc4f6b6772a709b7e5befc83124de50fcd0b8846f001c2da9d022b71101a4b35a21c981bcfbfea0fbc21e696dfcb0fb370e4171b67eced31131de6d2459b6a59f28921afded95e70f6931f8ce1515933c5f39263e7945fe7c0e454d1273cd43949fc139cdb8625e50c0ec900145af0baa9e9ab8155d116f534113b960cda65c6ac07d819ace535b92aa4b97bd0f20e4345bf0a9395fd4bf8c80e8f15448ecb3e5dd24f88438e3a789142fb7971b0800013a5bbd67dc2497b0cb9be8090b2fa42b9e5e7714cbc37d3d5caef69c7158f87825cd61e5e66a750b2606cb085a29f1bbb24d8adfedb71dadbf13cf6dda8d62eaff095d9c228a0edeb47cd6d5b92e7bd01f5737ef56a92e87c331306bdc31bb8b208ccddbf0a5bf5f4d98893ba905cb091afff7cd9f1dcab651ab97fc0c411d82d216b8771c9f5988d948f6dd6bebe587a5366c1c24df499406b81690b0bbfd6a9ee449a15c63bdb32865d12ccedc7ea649e82045acab382baa59a437325e2824e934a648dc6cfca44fec9cf8d888744eef2179736c393fa7fc1c30ddc4c2309bb77d482b03cb33290cdcf70ccc1b01e6d6998796d12f210fd5a981ec501ac7a1ad9cc6e8fe0bf6e84de20aa1027dd440de397165a0982150979db5752ee4a449134d9ac219879bcbbb4525eaf700dd175f5d28df722b7333b88cf53c7902a178ffb50a3fe97547006bed2e1efbad8d2e8207dcc4d10531a1fd3d00a7dda602fa587537238907b36c51d82008d6bc8b92baedfc4c16fdb4701fe0148d380cebdc4b690592a61b4b6c96963b1c79618415c496afdd16214a94c8ae4448f52df1f8a9fa2e751251eaaa76e51abf2f9c6d72146e8e8a75ce1927fc3dc20695f2', NULL);
INSERT INTO tacet.records VALUES ('browser', '\x9d638893319511b25bd2d186c963f79b', NULL, 1, '\x72b1278a992aed1362fe1a6d23362c43a0c4b307a2cf27fc745da637fa5456a52c56d9919d2b2e2d758b12013de6671131425254fb7d57a0ff67cf2f7ef34e2b089f90820b1fadb7ad4c0da67d2b6854b02e8130a81be1661fcd6e7ae531f2b761b584f73f8f89fce2950f3797f6c884dfbc6147bf6bbbc8546306a856f932645d2ecb561dbf798ff7205e24155e4d0f064898367dff117b036f6d5b8ca77d3baa8994cf542726028ab393b8ab85e11667f758374c38800219bc60bd205a9c0f8f5b60758afdb3388257530db474f43f60657a6e2c94eac0df6cec1011e9953d6d2cb4050737564393848e3d86c0df553d221ffbef8269231c10d9e27b7bafe098d792d95caa228dd60a34b84e4eb1cee89d00bf38bc5745d773e9df5f21c022e52ba854792194de273d12d46b80054919bf78857cc7f684b8612ac1f550f6f80621ef83032fae9cab490ec6ecb3feeafcac456ba2662b15407125f100f29c827af54764e43b8a363cffb82ea1924f00d6e0ad102eceb68dcd88ccece58c4fa934f9e5779153c555a0f8c4bb2d652f81137fb8ccaba6a4f55068d6b9229174a00c2d5eb149b2bda87c9bc609120c48ed1ccc4f278d10c584b7b7a1cb8c0b6186e0284388a69b7d06086253d60edf51ca98a502e1e3b66f3c65b628c57c6c9ec23d06801ce01b0a26c617463f6f69', NULL);
INSERT INTO tacet.records VALUES ('revocation', '\x86d9b7b47ff9be2c62d68abc3c3faa67', NULL, 1, '\x1fc5b9ed228c052cf968d029cba0e54569b40530889dea27374dd4d06bf775e6432423e40d1a7d82d1b12e0cb5f204f956', NULL);


INSERT INTO tacet.revision VALUES (1, 1);


INSERT INTO tacet.scheduled OVERRIDING SYSTEM VALUE VALUES ('#3874492500007', 1, 1798307940, -4399342679698785459, 226, '\x362cbb0045cabe63457f4f71474d0966', '\x76ef2afab4500971374dd9b9e5f17f163075eb3142bbf9aa7fabbf9bddde5ac55d6b2d4b5bed5e39ef5f2f68993dea05ab815db7ab54ffb57dbe3a3a1b88b0141ed7dbf8c6a9429d73054775535402bcefdbcb8b8adff841ccf3c2d0b5e61d23aae7bbc2e7ca5279774149ea5b472b78b4bebc06093589af2ae0e43e524e3387579284949fe7d686d14b9c620260f3f7b49d1021d3b5f05d491674e9946d287b4b27');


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
