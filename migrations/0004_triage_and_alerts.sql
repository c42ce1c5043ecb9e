-- Seeds the ids of exports that must differ from another database's.
CREATE TABLE weir.identity AS SELECT gen_random_uuid() AS id;

ALTER TABLE weir.watchlists
  -- The brands, lures and patterns, as JSON.
  ADD searches text NOT NULL DEFAULT '',
  -- Every log has been read from its beginning to a head under it.
  ADD read_all boolean NOT NULL DEFAULT false;

-- Whether the first finds all that the second does. The array operators would take quadratic time.
CREATE FUNCTION weir.finds_all_of(wider weir.watchlists, narrower weir.watchlists) RETURNS boolean LANGUAGE sql STABLE AS $$
  SELECT CASE WHEN wider.id = narrower.id THEN true ELSE narrower.searches IN ('', wider.searches)
    AND NOT EXISTS (SELECT unnest(narrower.domains) EXCEPT SELECT unnest(wider.domains)) END
$$;

-- Each log's first head in each hour, which dates its entries.
CREATE TABLE weir.ct_heads (
  log integer REFERENCES weir.ct_logs,
  seen_at timestamptz,
  tree_size bigint NOT NULL,
  PRIMARY KEY (log, seen_at)
);

ALTER TABLE weir.findings
  -- For a lookalike or a pattern: the case that its best name makes, before any evidence.
  ADD name_score integer,
  ADD name_reasons text[],
  ADD dismissed_score integer,
  ADD reopenings integer NOT NULL DEFAULT 0;
CREATE INDEX ON weir.findings (subject) WHERE name_score IS NOT NULL;

CREATE TABLE weir.finding_certificates (
  finding bigint REFERENCES weir.findings ON DELETE CASCADE,
  tbs_sha256 bytea,
  name text NOT NULL,
  score integer NOT NULL,
  reasons text[] NOT NULL,
  PRIMARY KEY (finding, tbs_sha256)
);
CREATE INDEX ON weir.finding_certificates (tbs_sha256);

-- What a service has said against a registrable domain. It only ever grows.
CREATE TABLE weir.evidence (
  domain text,
  source text,
  points integer NOT NULL,
  reason text NOT NULL,
  PRIMARY KEY (domain, source)
);

CREATE FUNCTION weir.with_evidence(subject text, name_score integer, name_reasons text[])
RETURNS TABLE (score integer, reasons text[]) LANGUAGE sql STABLE AS $$
  SELECT least(100, name_score + coalesce(sum(points), 0))::integer,
         name_reasons || array_agg(format('%s (+%s)', reason, points) ORDER BY source)
  FROM weir.evidence WHERE domain = subject
$$;

-- The names, keys, and issuers for each domain, that our own certificates have had.
CREATE TABLE weir.known (
  what text COLLATE "C",
  value text COLLATE "C",
  -- The key of the finding that first had it.
  finding text NOT NULL,
  PRIMARY KEY (what, value)
);
WITH own AS (
  SELECT f.key, c.names, c.key_sha256, lower(regexp_replace(
    coalesce(substring(c.issuer FROM '(?:^|, )O=((?:[^,]|,(?![^,]*=))*)'), substring(c.issuer FROM 'CN=(.*)'), c.issuer),
    '[^A-Za-z0-9]', '', 'g')) AS authority
  FROM weir.findings f JOIN weir.certificates c ON f.kind = 'certificate' AND f.key = encode(c.tbs_sha256, 'hex'))
INSERT INTO weir.known
SELECT 'key', encode(key_sha256, 'hex'), key FROM own UNION ALL
SELECT 'name', left(name, 300), key FROM own, unnest(names) name UNION ALL
SELECT 'issuer', left(array_to_string(labels[first:], '.'), 300) || ' ' || left(authority, 300), key
FROM own, unnest(names) name, string_to_array(name, '.') labels, generate_subscripts(labels, 1) first
ON CONFLICT DO NOTHING;

CREATE TABLE weir.decisions (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  finding bigint NOT NULL REFERENCES weir.findings ON DELETE CASCADE,
  status text NOT NULL,
  decided_by text NOT NULL,
  reason text,
  decided_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON weir.decisions (finding, id);

-- As each installation's config last had them.
CREATE TABLE weir.alert_targets (
  name text,
  installation text,
  min_score integer NOT NULL,
  digest_score integer NOT NULL,
  PRIMARY KEY (name, installation)
);

CREATE TABLE weir.alerts (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  finding bigint NOT NULL REFERENCES weir.findings ON DELETE CASCADE,
  target text NOT NULL,
  reopenings integer NOT NULL,
  -- Otherwise it waits for the periodic digest.
  urgent boolean NOT NULL,
  raised_at timestamptz NOT NULL DEFAULT now(),
  -- The subject of the job that carries it: its own id, or a digest's.
  message uuid,
  delivered_at timestamptz,
  UNIQUE (finding, target, reopenings, urgent)
);
CREATE INDEX ON weir.alerts (target, urgent) WHERE message IS NULL;
CREATE INDEX ON weir.alerts (message) WHERE delivered_at IS NULL;

-- The messages of the last hour, by which a storm is known.
CREATE TABLE weir.recent_messages (
  target text NOT NULL,
  is_digest boolean NOT NULL,
  packed_at timestamptz NOT NULL DEFAULT now()
);

-- A source that is not doing its job. It becomes a finding if that lasts.
CREATE TABLE weir.troubles (
  installation text,
  source text,
  reason text NOT NULL,
  -- For a log: its size when the trouble began.
  mark bigint,
  since timestamptz NOT NULL DEFAULT now(),
  seen_at timestamptz NOT NULL DEFAULT now(),
  finding bigint,
  PRIMARY KEY (installation, source)
);

-- These are triggers so that they hold for every writer, in the finding's own transaction.
CREATE FUNCTION weir.reopen() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO weir.decisions (finding, status, decided_by, reason)
  VALUES (NEW.id, 'new', 'weir', format('new evidence raised its score from %s to %s', OLD.dismissed_score, NEW.score));
  NEW.status := 'new';
  NEW.reopenings := OLD.reopenings + 1;
  RETURN NEW;
END $$;
CREATE TRIGGER reopen BEFORE UPDATE OF score ON weir.findings FOR EACH ROW
WHEN (NEW.status = 'dismissed' AND NEW.score > OLD.score AND NEW.score >= NEW.dismissed_score + 10)
EXECUTE FUNCTION weir.reopen();

CREATE FUNCTION weir.raise_alerts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO weir.alerts (finding, target, reopenings, urgent)
  SELECT NEW.id, name, NEW.reopenings, NEW.score >= min(min_score) FROM weir.alert_targets
  GROUP BY name HAVING NEW.score >= min(least(min_score, digest_score))
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;
CREATE TRIGGER alert_on_insert AFTER INSERT ON weir.findings FOR EACH ROW EXECUTE FUNCTION weir.raise_alerts();
CREATE TRIGGER alert_on_rise AFTER UPDATE OF score ON weir.findings FOR EACH ROW
WHEN (NEW.score > OLD.score AND NEW.status <> 'dismissed') EXECUTE FUNCTION weir.raise_alerts();
