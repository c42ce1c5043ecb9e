-- FindingPolicy decides scores, reopening and alerts.
DROP TRIGGER reopen ON weir.findings;
DROP TRIGGER alert_on_insert ON weir.findings;
DROP TRIGGER alert_on_rise ON weir.findings;
DROP FUNCTION weir.reopen, weir.raise_alerts, weir.with_evidence;
DROP INDEX weir.findings_subject_idx;

ALTER TABLE weir.findings
  -- The members of model::Signals.
  ADD technique_score integer NOT NULL DEFAULT 0,
  ADD signals text[] NOT NULL DEFAULT '{}',
  -- The registrable domain of a lookalike or pattern whose subject lies below it.
  ADD parent_domain text;
CREATE INDEX ON weir.findings (parent_domain) WHERE parent_domain IS NOT NULL;

ALTER TABLE weir.evidence ADD signal text NOT NULL DEFAULT '';
UPDATE weir.evidence SET signal = 'detections' WHERE source = 'virustotal';

-- The first points in a lookalike's reasons are its technique's. The reasons describe only a certificate's best name
-- and its nearest lure word, so any host name below the subject is assumed to have had a lure word.
UPDATE weir.findings f SET technique_score = l.technique_score, signals = array_remove(ARRAY[
  CASE WHEN has_near_lure THEN 'a lure word beside the brand' END,
  CASE WHEN has_far_lure THEN 'a lure word in another label' END,
  (SELECT max(signal) FROM weir.evidence WHERE domain = f.subject AND signal <> '')], NULL)
FROM (
  SELECT finding, coalesce(max(substring(text FROM '\(\+(\d{1,3})\)')::integer), 0) AS technique_score,
         bool_or(text ~ 'lure word \S+ \(\+25\)') AS has_near_lure,
         bool_or(text ~ 'lure word \S+ \(\+15\)' OR EXISTS (
           SELECT FROM unnest(names) host
           WHERE starts_with(weir.tree_key(host), weir.tree_key(subject))
             AND host NOT IN (subject, 'www.' || subject, '*.' || subject))) AS has_far_lure
  FROM weir.finding_certificates l JOIN weir.findings f ON f.id = finding
  LEFT JOIN weir.certificates USING (tbs_sha256), array_to_string(l.reasons, '; ') text GROUP BY finding) l
WHERE f.id = finding;

-- A certificate's name_score is its score without the issuer's part, from which a change of watch.issuers rescores it.
UPDATE weir.findings SET
  name_reasons = ARRAY(
    SELECT reason FROM unnest(reasons) reason WHERE reason !~ '^its issuer, | has not been seen to issue for '),
  name_score = CASE
    WHEN key LIKE 'crtsh:%' THEN 10
    WHEN NOT EXISTS (SELECT FROM unnest(reasons) reason WHERE reason LIKE 'not seen before: %')
      OR 'its key is one of ours' = ANY(reasons) THEN 30
    WHEN 'the domain has no baseline yet, so this may be routine' = ANY(reasons) THEN 45
    ELSE 70 END
WHERE kind = 'certificate';

-- queue is a model::AlertQueue.
ALTER TABLE weir.alerts ADD queue smallint NOT NULL DEFAULT 0, ADD parent_domain text;
UPDATE weir.alerts SET queue = CASE WHEN kind IN ('silence', 'log_misbehaviour') THEN 1 ELSE 2 END
FROM weir.findings f
WHERE f.id = finding AND kind IN ('silence', 'log_misbehaviour', 'certificate', 'host_change', 'company_change');
CREATE INDEX ON weir.alerts (parent_domain, raised_at) WHERE parent_domain IS NOT NULL;
ALTER TABLE weir.recent_messages ADD queue smallint NOT NULL DEFAULT 0;

-- Alerts whose finding was retracted after their message was queued, until the target is notified.
CREATE TABLE weir.retractions (
  alert uuid PRIMARY KEY,
  target text NOT NULL,
  message uuid NOT NULL,
  raised_at timestamptz NOT NULL,
  finding json NOT NULL
);

-- Each watchlist item that has been watched outside every other item's tree.
CREATE TABLE weir.watched_domains (
  item text COLLATE "C" PRIMARY KEY,
  since timestamptz NOT NULL DEFAULT now(),
  is_current boolean NOT NULL DEFAULT true
);
INSERT INTO weir.watched_domains
SELECT item, min(since) FROM (
  SELECT unnest(domains), first_used FROM weir.watchlists UNION ALL
  SELECT subject, fetched_at FROM weir.answers WHERE source = 'crtsh' AND polled_at IS NOT NULL) w (item, since)
GROUP BY item;

-- A domain's earlier certificates are known after the longest lifetime of one, after reading every log from its
-- beginning, or from a complete answer of crt.sh.
CREATE VIEW weir.domain_baselines AS
SELECT *, since <= greatest(now() - interval '200 days', (SELECT max(first_used) FROM weir.watchlists WHERE read_all))
          OR item IN (SELECT subject FROM weir.answers WHERE (source, kind) = ('crtsh', 'certificates') AND whole)
          AS is_complete
FROM weir.watched_domains;

-- One row: the settings last applied to watched_domains and to the findings, and the clock's last reading.
CREATE TABLE weir.applied_settings AS SELECT NULL::bytea AS domains_sha256, NULL::text[] AS issuers;
CREATE TABLE weir.clock AS SELECT now() AS observed_at;

ALTER TABLE weir.ct_logs
  -- The size of the first tree head that weir saw.
  ADD initial_size bigint NOT NULL DEFAULT 0,
  -- Set while the entries before first_index are being read: the tree of those read so far.
  ADD history_size bigint,
  ADD history_subtrees bytea NOT NULL DEFAULT '',
  ADD unlisted_at timestamptz,
  -- It has left the list, and has not been read up to a head from after unlisted_at.
  ADD draining boolean NOT NULL DEFAULT false;
UPDATE weir.ct_logs SET initial_size = coalesce((SELECT min(tree_size) FROM weir.ct_heads WHERE log = id), first_index);
UPDATE weir.ct_logs SET unlisted_at = coalesce(last_head_at, now()), draining = true
WHERE started AND NOT listed AND NOT ended AND coalesce(expires_at > now(), true);

-- Rows are policy::HistoryEntry. finding is the first that had the entry, and may since have been deleted.
CREATE TABLE weir.certificate_history (
  attribute text COLLATE "C",
  value text COLLATE "C",
  trust text COLLATE "C",
  finding bigint,
  PRIMARY KEY (attribute, value, trust)
);
CREATE INDEX ON weir.certificate_history (finding);
INSERT INTO weir.certificate_history
SELECT 'name', value, 'reported', id FROM weir.known LEFT JOIN weir.findings ON (kind, key) = ('certificate', finding)
WHERE what = 'name';

-- Issuers and keys stay trusted only if their certificate was dismissed, or predates watching and raised no alert.
-- As in predates_watching, a certificate that was not in a log's history may be backdated by 48 hours.
-- SQL has no Public Suffix List, so each suffix of a name stands in for its registrable domain.
WITH trusted AS (
  SELECT f.id, coalesce(c.names, p.names) AS names, key_sha256, coalesce(c.issuer, p.issuer) AS issuer,
         CASE WHEN status = 'dismissed' THEN 'accepted' ELSE 'baseline' END AS trust
  FROM weir.findings f LEFT JOIN weir.past_certificates p USING (key)
  LEFT JOIN weir.certificates c ON tbs_sha256 = CASE WHEN f.key ~ '^[0-9a-f]{64}$' THEN decode(f.key, 'hex') END
  WHERE kind = 'certificate' AND (status = 'dismissed' OR status = 'new' AND score < 70
    AND NOT EXISTS (
      SELECT FROM weir.ct_sightings s JOIN weir.ct_logs l ON l.id = log
      WHERE s.tbs_sha256 = c.tbs_sha256 AND precertificate AND entry_index >= initial_size)
    AND coalesce(c.not_before, p.not_before) + CASE WHEN EXISTS (
      SELECT FROM weir.ct_sightings s JOIN weir.ct_logs l ON l.id = log
      WHERE s.tbs_sha256 = c.tbs_sha256 AND entry_index < initial_size) THEN interval '0' ELSE interval '48h' END < (
      SELECT min(since) FROM weir.watched_domains WHERE item = ANY(ARRAY[subject, '.'] || ARRAY(
        SELECT '.' || array_to_string(labels[first:], '.')
        FROM string_to_array(subject, '.') labels, generate_subscripts(labels, 1) first)))))
INSERT INTO weir.certificate_history
SELECT 'key', encode(key_sha256, 'hex'), trust, id FROM trusted WHERE key_sha256 IS NOT NULL UNION ALL
SELECT 'issuer', left(array_to_string(labels[first:], '.'), 300) || ' ' || left(authority, 300), trust, id
FROM trusted, unnest(names) name, string_to_array(name, '.') labels, generate_subscripts(labels, 1) first,
     regexp_replace(weir.plain(coalesce(substring(issuer FROM '(?:^|, )O=((?:[^,]|,(?![^,]*=))*)'),
                                        substring(issuer FROM 'CN=(.*)'), issuer)), '[^a-z0-9]', '', 'g') authority
WHERE authority IS NOT NULL
ON CONFLICT DO NOTHING;
DROP TABLE weir.known;

-- kind is 'retired' or 'not archived'.
CREATE TABLE weir.ct_gaps (
  log integer NOT NULL REFERENCES weir.ct_logs,
  kind text NOT NULL,
  begin_index bigint NOT NULL,
  end_index bigint,
  since timestamptz NOT NULL,
  until timestamptz
);

-- Why a log in the current list cannot be read.
CREATE TABLE weir.ct_list_errors (error text NOT NULL);

CREATE OR REPLACE VIEW weir.coverage_gaps AS
SELECT log_id, name, 'unreached' AS kind, NULL::bigint AS begin_index, NULL::bigint AS end_index,
       listed_at AS since, CASE WHEN started THEN unreached_until END AS until
FROM weir.ct_logs WHERE unreached_until IS NOT NULL
UNION ALL
SELECT log_id, name, 'unverified', begin_index, end_index, since, NULL
FROM weir.ct_unverified JOIN weir.ct_logs ON id = log
UNION ALL
SELECT log_id, name, 'unverified', matched_size, next_index, NULL, NULL
FROM weir.ct_logs WHERE adrift AND matched_size < next_index
UNION ALL
SELECT log_id, name, kind, begin_index, end_index, since, until FROM weir.ct_gaps JOIN weir.ct_logs ON id = log;

CREATE OR REPLACE VIEW weir.sightings AS
SELECT tbs_sha256, log_id, name AS log_name, entry_index, precertificate,
       entry_index >= first_index AND entry_index < matched_size AND NOT doubted AND NOT EXISTS (
         SELECT FROM weir.ct_unverified u
         WHERE u.log = s.log AND entry_index >= begin_index AND entry_index < end_index) AS verified
FROM weir.ct_sightings s JOIN weir.ct_logs ON id = log;

-- The watchlist of the last daemon to start matches something that this one does not.
ALTER TABLE weir.watchlists ADD is_narrower boolean NOT NULL DEFAULT false;
UPDATE weir.watchlists w SET is_narrower = NOT weir.finds_all_of(w, latest) FROM weir.watchlists latest
WHERE latest.id = (SELECT id FROM weir.watchlists ORDER BY last_used DESC LIMIT 1);

-- The logs that the daemon has recently failed to read, which another daemon takes if it can.
ALTER TABLE weir.daemons ADD failing_logs text[] NOT NULL DEFAULT '{}';
-- Distinguishes copies of one state directory.
ALTER TABLE weir.heartbeats ADD directory_id text NOT NULL DEFAULT '';
-- The warnings about the installation's config.
ALTER TABLE weir.installations ADD warnings text[] NOT NULL DEFAULT '{}';
-- The clock at the row's last update. An earlier reading means that the clock was set back.
ALTER TABLE weir.meters ADD updated_at bigint NOT NULL DEFAULT 0;
