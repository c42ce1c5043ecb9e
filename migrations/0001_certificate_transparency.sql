-- What daemons look for. Cursors are shared, so each range of a log names the watchlist that it was matched against.
CREATE TABLE weir.watchlists (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  digest bytea NOT NULL UNIQUE,
  domains text[] NOT NULL,
  archive boolean NOT NULL,
  first_used timestamptz NOT NULL DEFAULT now(),
  last_used timestamptz NOT NULL DEFAULT now()
);

-- One row for each running daemon. Its leases last as long as the row has not expired.
CREATE TABLE weir.daemons (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  installation text NOT NULL UNIQUE,
  host text NOT NULL,
  watchlist integer NOT NULL REFERENCES weir.watchlists,
  started_at timestamptz NOT NULL DEFAULT now(),
  seen_at timestamptz NOT NULL DEFAULT now(),
  expires_at timestamptz NOT NULL
);

CREATE TABLE weir.ct_logs (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  log_id text NOT NULL UNIQUE,
  name text NOT NULL,
  listed boolean NOT NULL DEFAULT true,
  from_beginning boolean NOT NULL,
  listed_at timestamptz NOT NULL DEFAULT now(),
  -- Set if the log did not answer at first: what it logged from listed_at until then was never read.
  unreached_until timestamptz,
  started boolean NOT NULL DEFAULT false,
  first_index bigint NOT NULL DEFAULT 0,
  next_index bigint NOT NULL DEFAULT 0,
  verified_size bigint NOT NULL DEFAULT 0,
  tree_size bigint NOT NULL DEFAULT 0,
  -- Merkle state: the tree at next_index, the last tree that matched a signed head, and the heads still ahead.
  read_subtrees bytea NOT NULL DEFAULT '',
  matched_size bigint NOT NULL DEFAULT 0,
  matched_subtrees bytea NOT NULL DEFAULT '',
  adrift boolean NOT NULL DEFAULT false,
  heads bytea NOT NULL DEFAULT '',
  failed_readings integer NOT NULL DEFAULT 0,
  first_head bytea NOT NULL DEFAULT '',
  last_head_at timestamptz,
  error text,
  updated_at timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);

-- Apart from ct_logs, so that writers can hold a lease against takeover while the cursor moves.
CREATE TABLE weir.ct_leases (
  log integer PRIMARY KEY REFERENCES weir.ct_logs,
  daemon bigint,
  epoch bigint NOT NULL DEFAULT 0
);

-- The watchlist applies from from_index up to that of the log's next row.
CREATE TABLE weir.ct_matching (
  log integer REFERENCES weir.ct_logs,
  from_index bigint,
  watchlist integer NOT NULL REFERENCES weir.watchlists,
  since timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (log, from_index)
);

CREATE TABLE weir.ct_unverified (
  log integer REFERENCES weir.ct_logs,
  begin_index bigint,
  end_index bigint NOT NULL,
  begin_subtrees bytea NOT NULL,
  head bytea NOT NULL,
  since timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (log, begin_index)
);

CREATE TABLE weir.certificates (
  tbs_sha256 bytea PRIMARY KEY,
  names text[] NOT NULL,
  issuer text NOT NULL,
  serial bytea NOT NULL,
  key_sha256 bytea NOT NULL,
  not_before timestamptz,
  not_after timestamptz,
  first_seen timestamptz NOT NULL DEFAULT now()
);

-- Where each certificate was seen. A doubted row is deleted if its range verifies without it being found again.
CREATE TABLE weir.ct_sightings (
  entry_index bigint,
  log integer,
  watchlist integer NOT NULL,
  precertificate boolean NOT NULL,
  doubted boolean NOT NULL DEFAULT false,
  tbs_sha256 bytea,
  PRIMARY KEY (log, entry_index, tbs_sha256)
);
CREATE INDEX ON weir.ct_sightings (tbs_sha256);
CREATE INDEX ON weir.ct_sightings (log, entry_index) WHERE doubted;

CREATE TABLE weir.findings (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  kind text NOT NULL,
  -- What makes two reports one finding. For a certificate it is tbs_sha256 in hexadecimal.
  key text NOT NULL,
  subject text NOT NULL,
  score integer NOT NULL CHECK (score BETWEEN 0 AND 100),
  status text NOT NULL DEFAULT 'new' CHECK (status IN ('new', 'confirmed', 'dismissed')),
  reasons text[] NOT NULL,
  first_seen timestamptz NOT NULL DEFAULT now(),
  last_seen timestamptz NOT NULL DEFAULT now(),
  UNIQUE (kind, key)
);

CREATE TABLE weir.dead_letters (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- A hash of the record and its place, so that reading it again adds no row.
  key bytea NOT NULL UNIQUE,
  source text NOT NULL,
  stage text NOT NULL,
  payload bytea NOT NULL,
  error text NOT NULL,
  attempts integer NOT NULL,
  failed_at timestamptz NOT NULL DEFAULT now(),
  log integer,
  entry_index bigint,
  watchlist integer,
  doubted boolean NOT NULL DEFAULT false
);
CREATE INDEX ON weir.dead_letters (log, entry_index);
CREATE INDEX ON weir.dead_letters (log) WHERE doubted;

CREATE VIEW weir.coverage AS
SELECT log_id, name, first_index, next_index, verified_size, tree_size, listed, last_head_at, updated_at
FROM weir.ct_logs;

CREATE VIEW weir.coverage_gaps AS
SELECT log_id, name, 'unreached' AS kind, NULL::bigint AS begin_index, NULL::bigint AS end_index,
       listed_at AS since, CASE WHEN started THEN unreached_until END AS until
FROM weir.ct_logs WHERE unreached_until IS NOT NULL
UNION ALL
SELECT log_id, name, 'unverified', begin_index, end_index, since, NULL
FROM weir.ct_unverified JOIN weir.ct_logs ON id = log
UNION ALL
SELECT log_id, name, 'unverified', matched_size, next_index, NULL, NULL
FROM weir.ct_logs WHERE adrift AND matched_size < next_index;

CREATE VIEW weir.sightings AS
SELECT tbs_sha256, log_id, name AS log_name, entry_index, precertificate,
       entry_index < matched_size AND NOT doubted AND NOT EXISTS (
         SELECT FROM weir.ct_unverified u
         WHERE u.log = s.log AND entry_index >= begin_index AND entry_index < end_index) AS verified
FROM weir.ct_sightings s JOIN weir.ct_logs ON id = log;
