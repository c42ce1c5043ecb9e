-- Each installation's breakers, so that a restart goes on where it left off. Times are milliseconds since 1970 by
-- the database's clock.
CREATE TABLE weir.breakers (
  installation text,
  source text,
  host text NOT NULL,
  state smallint NOT NULL,
  disabled boolean NOT NULL,
  since bigint NOT NULL,
  refuses_until bigint NOT NULL,
  cooldown_ms bigint NOT NULL,
  consecutive integer NOT NULL,
  failures bigint[] NOT NULL,
  trips bigint[] NOT NULL,
  last_error text NOT NULL,
  refused bigint NOT NULL,
  -- The number of the last reset that this row reflects.
  last_reset bigint NOT NULL,
  updated_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (installation, source)
);

-- What operators have ordered, for every daemon. An order for "ct" also covers each source that starts with "ct:".
CREATE TABLE weir.breaker_orders (
  source text PRIMARY KEY,
  disabled boolean NOT NULL,
  last_reset bigint NOT NULL,
  -- Orders are numbered, so that a daemon can say how far it has obeyed.
  number bigint NOT NULL
);

ALTER TABLE weir.daemons ADD obeyed bigint NOT NULL DEFAULT 0, ADD lanes jsonb NOT NULL DEFAULT '{}';

-- A daemon reports every second, so one that has died shows long before its leases run out.
CREATE VIEW weir.running_daemons AS SELECT * FROM weir.daemons WHERE seen_at > now() - interval '5s';
