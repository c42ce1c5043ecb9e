-- The logs of its list that a daemon would take a share of. None for a single pass, or once it is stopping.
ALTER TABLE weir.daemons ADD offers text[] NOT NULL DEFAULT '{}';

ALTER TABLE weir.ct_logs
  -- After this, every certificate that it may hold has expired.
  ADD expires_at timestamptz,
  ADD failing_since timestamptz,
  -- It has expired and stopped answering, and is not read again though a list may still have it.
  ADD ended boolean NOT NULL DEFAULT false;

-- Hashes of the keys that must not be stored again.
CREATE TABLE weir.erasures (
  key_sha256 bytea PRIMARY KEY,
  erased_at timestamptz NOT NULL DEFAULT now()
);

-- The legal forms are those of sole traders.
CREATE FUNCTION weir.is_personal(type text, attributes jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
  SELECT type = 'person' OR type = 'company' AND attributes->>'legal_form' ~ '^(10|424$|425$)'
$$;
CREATE INDEX ON weir.entities (type) WHERE type IN ('person', 'company');

-- So that the polls and targets of one that has gone for good can be dropped.
CREATE TABLE weir.installations (
  installation text PRIMARY KEY,
  seen_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO weir.installations SELECT installation FROM weir.polls UNION SELECT installation FROM weir.alert_targets;

CREATE INDEX ON weir.alerts (delivered_at) WHERE delivered_at IS NOT NULL;

-- Once its delivered alerts are deleted, they no longer show what a finding has been reported for.
ALTER TABLE weir.findings ADD alerts_pruned boolean NOT NULL DEFAULT false;
CREATE OR REPLACE FUNCTION weir.raise_alerts() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  reported integer := CASE WHEN OLD.alerts_pruned AND OLD.reopenings = NEW.reopenings THEN OLD.score ELSE -1 END;
BEGIN
  INSERT INTO weir.alerts (finding, target, reopenings, urgent)
  SELECT NEW.id, name, NEW.reopenings, NEW.score >= min(min_score) FROM weir.alert_targets GROUP BY name
  HAVING min(min_score) BETWEEN reported + 1 AND NEW.score
      OR min(least(min_score, digest_score)) BETWEEN reported + 1 AND NEW.score
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;
