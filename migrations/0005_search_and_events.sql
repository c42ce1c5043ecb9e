-- A domain's tree is one range of these: www.example.com gives "moc.elpmaxe.www.".
CREATE FUNCTION weir.tree_key(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT left(reverse(name) || '.', 300)
$$;

-- Whatever can be searched for, under one kind of id. Few come from crt.sh, so hashing their keys costs little.
CREATE FUNCTION weir.past_id(key text) RETURNS bytea LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT decode(md5(key), 'hex')
$$;
CREATE UNIQUE INDEX ON weir.past_certificates (weir.past_id(key));
CREATE VIEW weir.searchable AS
SELECT tbs_sha256 AS id, NULL AS past_key, names, issuer, serial, not_before, not_after, first_seen
FROM weir.certificates UNION ALL
SELECT weir.past_id(key), key, names, issuer, serial, not_before, not_after, first_seen FROM weir.past_certificates;

CREATE INDEX ON weir.certificates (first_seen);
CREATE INDEX ON weir.past_certificates (first_seen);

-- In the order of a search's pages: by name, and then newest first.
CREATE TABLE weir.certificate_names (
  age bigint NOT NULL,
  tree_key text COLLATE "C" NOT NULL,
  id bytea NOT NULL
);

CREATE FUNCTION weir.name_rows(names text[], not_before timestamptz) RETURNS TABLE (age bigint, tree_key text)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT -coalesce(date_part('epoch', not_before), 0)::bigint, weir.tree_key(name) FROM unnest(names) name
$$;
INSERT INTO weir.certificate_names SELECT n.*, id FROM weir.searchable, weir.name_rows(names, not_before) n;
CREATE INDEX ON weir.certificate_names (tree_key, age, id);

CREATE FUNCTION weir.add_names() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_TABLE_NAME = 'certificates' THEN
    INSERT INTO weir.certificate_names SELECT n.*, tbs_sha256 FROM added, weir.name_rows(names, not_before) n;
  ELSE
    INSERT INTO weir.certificate_names SELECT n.*, weir.past_id(key) FROM added, weir.name_rows(names, not_before) n;
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER add_names AFTER INSERT ON weir.certificates REFERENCING NEW TABLE AS added
EXECUTE FUNCTION weir.add_names();
CREATE TRIGGER add_names AFTER INSERT ON weir.past_certificates REFERENCING NEW TABLE AS added
EXECUTE FUNCTION weir.add_names();

-- Row by row, so that no plan reads the whole table to remove a few.
CREATE FUNCTION weir.remove_names() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  gone record;
BEGIN
  FOR gone IN SELECT n.*, tbs_sha256 FROM removed, weir.name_rows(names, not_before) n LOOP
    DELETE FROM weir.certificate_names WHERE (tree_key, age, id) = (gone.tree_key, gone.age, gone.tbs_sha256);
  END LOOP;
  RETURN NULL;
END $$;
CREATE TRIGGER remove_names AFTER DELETE ON weir.certificates REFERENCING OLD TABLE AS removed
EXECUTE FUNCTION weir.remove_names();

-- Of the whole final certificate, as browsers show it.
ALTER TABLE weir.ct_sightings ADD sha256 bytea;
CREATE INDEX ON weir.ct_sightings (sha256) WHERE sha256 IS NOT NULL;

CREATE INDEX ON weir.entities ((weir.tree_key(key)) COLLATE "C") WHERE type = 'domain';
CREATE INDEX ON weir.entities ((attributes->>'sha256')) WHERE type = 'certificate';

-- In lower case and without accents, in any locale.
CREATE FUNCTION weir.plain(name text) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT lower(CASE WHEN octet_length(name) = length(name) THEN name
                    ELSE regexp_replace(normalize(name, NFD), '[\u0300-\u036f]', '', 'g') END)
$$;

CREATE INDEX ON weir.findings USING hash (subject);
CREATE INDEX ON weir.answers USING hash (subject);

-- Ids and times are not committed in order, but two snapshots tell exactly which transactions came between them.
ALTER TABLE weir.findings ADD changed_in xid8 NOT NULL DEFAULT pg_current_xact_id();
CREATE INDEX ON weir.findings (changed_in);
CREATE FUNCTION weir.note_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.changed_in := pg_current_xact_id();
  RETURN NEW;
END $$;
CREATE TRIGGER note_change BEFORE UPDATE ON weir.findings FOR EACH ROW
WHEN ((NEW.score, NEW.status, NEW.reasons) IS DISTINCT FROM (OLD.score, OLD.status, OLD.reasons))
EXECUTE FUNCTION weir.note_change();

CREATE TABLE weir.breaker_changes (
  installation text NOT NULL,
  source text NOT NULL,
  host text NOT NULL,
  state smallint NOT NULL,
  disabled boolean NOT NULL,
  at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON weir.breaker_changes (installation, source, at);
