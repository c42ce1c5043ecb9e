-- Some of each page is left free, so that seeing something again touches no index.
CREATE TABLE weir.entities (
  type text COLLATE "C" NOT NULL,
  key text COLLATE "C" NOT NULL,
  attributes jsonb NOT NULL,
  first_seen timestamptz NOT NULL DEFAULT now(),
  last_seen timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (key, type)
) WITH (fillfactor = 70);

CREATE TABLE weir.edges (
  from_type text COLLATE "C" NOT NULL,
  from_key text COLLATE "C" NOT NULL,
  relation text COLLATE "C" NOT NULL,
  to_type text COLLATE "C" NOT NULL,
  to_key text COLLATE "C" NOT NULL,
  source text COLLATE "C" NOT NULL,
  first_seen timestamptz NOT NULL DEFAULT now(),
  last_seen timestamptz NOT NULL DEFAULT now(),
  -- When a poll found that the source no longer claims it.
  ended_at timestamptz,
  -- What last showed it: a question or a log entry, and the response if that is kept.
  evidence text NOT NULL,
  response bytea,
  PRIMARY KEY (from_key, from_type, relation, to_key, to_type, source)
) WITH (fillfactor = 70);
CREATE INDEX ON weir.edges (to_key, to_type);

-- Kept for as long as an edge rests on them.
CREATE TABLE weir.responses (
  sha256 bytea PRIMARY KEY,
  body bytea NOT NULL,
  fetched_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE weir.jobs (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  source text NOT NULL,
  kind text NOT NULL,
  subject text NOT NULL,
  -- Whose breaker and meter it passes: the source, or source:server. Until its server is known, nothing follows ":".
  gate text NOT NULL,
  cursor text NOT NULL DEFAULT '',
  priority integer NOT NULL,
  paid boolean NOT NULL,
  watched boolean NOT NULL,
  -- Null while it is ready. Otherwise the end of its back-off, or of its holder's lease.
  due_at timestamptz,
  holder text,
  -- Fences off each earlier holder.
  claims integer NOT NULL DEFAULT 0,
  failures integer NOT NULL DEFAULT 0,
  -- Failures between which the gate has answered other jobs, by its count of answers.
  strikes integer NOT NULL DEFAULT 0,
  answers_seen bigint NOT NULL DEFAULT 0,
  error text,
  queued_at timestamptz NOT NULL DEFAULT now(),
  UNIQUE (source, kind, subject)
);
CREATE INDEX ON weir.jobs (gate, priority DESC, id) WHERE due_at IS NULL;
CREATE INDEX ON weir.jobs (gate, priority DESC, id) WHERE due_at IS NULL AND NOT paid;
CREATE INDEX ON weir.jobs (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON weir.jobs (queued_at) WHERE NOT watched;

-- What each installation's config asks for again and again.
CREATE TABLE weir.polls (
  source text,
  kind text,
  subject text,
  installation text,
  priority integer NOT NULL,
  paid boolean NOT NULL,
  every interval NOT NULL,
  due_at timestamptz NOT NULL,
  PRIMARY KEY (source, kind, subject, installation)
);
CREATE INDEX ON weir.polls (installation, due_at);

-- The last answer to each question. Until polled_at is set, it has no baseline.
CREATE TABLE weir.answers (
  source text,
  kind text,
  subject text,
  summary json NOT NULL,
  caveat text,
  fetched_at timestamptz NOT NULL DEFAULT now(),
  polled_at timestamptz,
  -- Some poll has read all that there was.
  whole boolean NOT NULL,
  -- False if what it led to was not queued, as after a look-up.
  followed boolean NOT NULL,
  PRIMARY KEY (source, kind, subject)
);
CREATE INDEX ON weir.answers (source) WHERE caveat IS NOT NULL;

-- What the polls of each question have found, to compare the next one with.
CREATE TABLE weir.facts (
  source text,
  kind text,
  subject text,
  -- A hash of about, what, and which of several it is.
  key bytea,
  about text NOT NULL,
  what text NOT NULL,
  value text NOT NULL,
  edge text[],
  -- The last job that saw it, and how many complete polls have missed it since.
  job bigint NOT NULL,
  misses integer NOT NULL DEFAULT 0,
  PRIMARY KEY (source, kind, subject, key)
);

-- Rate slots and quota, shared by every process. Times are microseconds since 1970 by the database's clock.
CREATE TABLE weir.meters (
  gate text PRIMARY KEY,
  slots bigint[] NOT NULL DEFAULT '{}',
  counted_at bigint NOT NULL DEFAULT 0,
  day_used bigint NOT NULL DEFAULT 0,
  month_used bigint NOT NULL DEFAULT 0,
  answers bigint NOT NULL DEFAULT 0,
  paused_until bigint NOT NULL DEFAULT 0,
  spent_until bigint NOT NULL DEFAULT 0,
  stopped_until bigint NOT NULL DEFAULT 0,
  throttles integer NOT NULL DEFAULT 0,
  refusals integer NOT NULL DEFAULT 0,
  reason text NOT NULL DEFAULT '',
  last_turn bigint NOT NULL DEFAULT 0,
  -- As its last user had them.
  daily_quota bigint,
  monthly_quota bigint
) WITH (fillfactor = 10);

CREATE TABLE weir.expired_jobs (
  gate text PRIMARY KEY,
  total bigint NOT NULL
);

-- Issuer and serial name an issuance across sources, which differ in quoting and in leading zeros.
CREATE FUNCTION weir.issuance(issuer text, serial bytea) RETURNS text LANGUAGE sql IMMUTABLE STRICT AS $$
  SELECT encode(sha256(convert_to(lower(regexp_replace(issuer COLLATE "C", '[^A-Za-z0-9]', '', 'g')) || ' ' ||
                                  ltrim(encode(serial, 'hex'), '0'), 'UTF8')), 'hex')
$$;

-- From crt.sh, whose rows have no TBSCertificate. The key is their finding's too, until CT sees the certificate.
CREATE TABLE weir.past_certificates (
  key text PRIMARY KEY,
  crtsh_id bigint NOT NULL,
  names text[] NOT NULL,
  issuer text NOT NULL,
  serial bytea,
  not_before timestamptz,
  not_after timestamptz,
  first_seen timestamptz NOT NULL DEFAULT now()
);

ALTER TABLE weir.findings ADD changes jsonb, ADD issuance text;
UPDATE weir.findings SET issuance = weir.issuance(issuer, serial)
FROM weir.certificates WHERE kind = 'certificate' AND key = encode(tbs_sha256, 'hex');
CREATE INDEX ON weir.findings (issuance) WHERE issuance IS NOT NULL;
CREATE INDEX ON weir.findings (kind, subject, id) WHERE changes IS NOT NULL;

-- For a service's dead letter: the job, and the response's status.
ALTER TABLE weir.dead_letters ADD job jsonb;

-- Set by weir lookup, until the installation's daemon has taken the row over.
ALTER TABLE weir.breakers ADD from_lookup boolean NOT NULL DEFAULT false;

-- A daemon that reads no CT log has no row in weir.daemons.
CREATE UNLOGGED TABLE weir.heartbeats (
  installation text PRIMARY KEY,
  host text NOT NULL,
  started_at timestamptz NOT NULL DEFAULT now(),
  seen_at timestamptz NOT NULL DEFAULT now(),
  obeyed bigint NOT NULL,
  lanes jsonb NOT NULL
);
DROP VIEW weir.running_daemons;
ALTER TABLE weir.daemons DROP obeyed, DROP lanes;
CREATE VIEW weir.running_daemons AS
SELECT d.id, h.* FROM weir.heartbeats h LEFT JOIN weir.daemons d USING (installation)
WHERE h.seen_at > now() - interval '5s';
