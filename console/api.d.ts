// The objects of docs/openapi.json, as far as the console reads them. This file is for tsc and is not embedded.
declare namespace Api {
  type Time = string;
  type Status = 'new' | 'confirmed' | 'dismissed';
  type Decision = 'confirm' | 'dismiss' | 'reopen';
  type BreakerState = 'closed' | 'half_open' | 'open';
  type BreakerOrder = 'reset' | 'disable' | 'enable';
  type Attributes = Record<string, unknown>;
  type Query = Record<string, string | number | null | undefined>;

  interface List<Item> { items: Item[] }
  interface Page<Item> extends List<Item> { next: string | null }
  interface Validity { not_before: Time | null; not_after: Time | null }
  interface Question { source: string; kind: string; subject: string }

  interface Finding {
    id: number; kind: string; subject: string; score: number; status: Status; reasons: string[];
    first_seen: Time; last_seen: Time;
    changes: { about: string; what: string; before: string | null; after: string | null }[] | null;
    decided_by: string | null; decided_at: Time | null; decision_reason: string | null;
    issuer: string | null; names: string[] | null;
  }
  interface Sighting extends Validity {
    name: string; issuer: string; log: string; index: number; precertificate: boolean; verified: boolean;
    tbs_sha256: string; serial: string; key_sha256: string;
  }
  interface Case extends Finding {
    certificates: Sighting[];
    enrichment: (Question & { fetched_at: Time; summary: Attributes })[];
    queued: (Question & { priority: number; queued_at: Time; error: string | null })[];
    related: Pick<Finding, 'id' | 'kind' | 'subject' | 'score' | 'status' | 'first_seen'>[];
    alerts: { target: string; urgent: boolean; raised_at: Time; delivered_at: Time | null }[];
    decisions: { decided_at: Time; status: Status; decided_by: string; reason: string | null }[];
  }

  interface Entity { type: string; key: string; attributes: Attributes; first_seen: Time; last_seen: Time }
  interface Neighbour extends Entity { depth: number; hub: boolean }
  interface Edge {
    from_type: string; from_key: string; relation: string; to_type: string; to_key: string; source: string;
    first_seen: Time; last_seen: Time; ended_at: Time | null; evidence: string;
  }
  interface Neighbourhood { entities: Neighbour[]; edges: Edge[]; truncated: boolean }

  interface Certificate extends Validity {
    source: 'ct' | 'crtsh'; tbs_sha256: string | null; names: string[]; issuer: string; first_seen: Time;
    finding: number | null;
  }
  interface SearchResult { by: string; certificates: Certificate[]; entities: Entity[]; next: string | null }
  interface Answer extends Question {
    origin: string; fallback: boolean; age_seconds: number | null; error: string | null; caveat: string | null;
    answer: Attributes;
  }

  interface Breaker {
    source: string; host: string; state: BreakerState; health: string; down_seconds: number | null;
    next_probe_seconds: number | null; refused: number; last_error: string | null;
  }
  interface BreakerChange { source: string; host: string; state: BreakerState; disabled: boolean; at: Time }
  interface BreakerResult { source: string; result: string; unconfirmed_hosts: string[] }
  interface Stage {
    stage: string; kind: 'producer' | 'processors' | 'batcher'; concurrency: number; per_second: number;
    in_flight: number; demand: number; blocked_percent: number;
  }
  interface Lane {
    lane: string; host: string; per_second: number; pace_set_by: string; reason: string; stages: Stage[];
  }
  interface Log {
    name: string; log_id: string; first_index: number; next_index: number; verified_size: number; tree_size: number;
    lag: number; state: string; last_head_at: Time | null; error: string | null;
  }
  interface Queue {
    source: string; jobs: number; deferred: number; failing: number; expired: number; used_today: number;
    daily_quota: number | null; used_this_month: number; monthly_quota: number | null; hold: string | null;
    last_error: string | null;
  }
  interface AlertTarget {
    target: string; min_score: number | null; undelivered: number; for_digest: number; delivered: number;
    last_delivered_at: Time | null;
  }
  interface Gap {
    name: string; kind: string; begin_index: number | null; end_index: number | null; since: Time | null;
    until: Time | null;
  }
  interface Coverage { logs: { name: string; verified: number }[]; missing: Gap[]; complete: boolean }
  interface Overview {
    daemons: { host: string; started_at: Time; logs: number }[];
    lanes: Lane[]; breakers: Breaker[]; logs: Log[]; queues: Queue[]; alerts: AlertTarget[];
    domains_without_baseline: { count: number; domains: string[] }; warnings: string[];
    caveats: (Question & { caveat: string })[];
    findings: { total: number; new: number };
    dead_letters: number;
  }

  interface DeadLetter {
    id: number; source: string; entry_index: number | null; question: string | null; stage: string; error: string;
    attempts: number; failed_at: Time; payload_bytes: number;
  }
  interface OpenedLetter extends DeadLetter { payload: string }
  interface DeadLetterGroup {
    source: string; stage: string; cause: string; count: number; oldest: Time; newest: Time; example: number;
  }
  interface Replay {
    replayed: number; stored: number; duplicate: number; filtered: number; queued: number; dead: number;
    next: string | null;
  }

  /** What a GET of each path answers. */
  interface Reads {
    '/findings': Page<Finding>;
    [path: `/findings/${number}`]: Case;
    '/neighbours': Neighbourhood;
    '/search': SearchResult;
    '/status': Overview;
    '/coverage': Coverage;
    '/breakers/history': List<BreakerChange>;
    '/dead-letters': Page<DeadLetter>;
    '/dead-letters/groups': List<DeadLetterGroup>;
    [path: `/dead-letters/${number}`]: OpenedLetter;
  }

  /** What a POST to each path answers. */
  interface Writes {
    [path: `/findings/${number}/${Decision}`]: Finding;
    [path: `/breakers/${string}`]: BreakerResult;
    '/lookups': Answer;
    '/dead-letters/replay': Replay;
  }
}
