timezone: Europe/Berlin
memory: 1GB
sources:
  a: {url: "sqlite:a.db", timezone: UTC}
  b: ${HOME}
feeds:
  f: &f {from: a."x.y".z, key: [id], deletes: keep, rename: {t: c}, deleted_when: d = 1}
  g: {<<: *f, capture: watermark, watermark: w, window: day, lag: 5m, lookback: 1h, reconcile: never}
  q: {source: a, query: SELECT 1, changed_at: previous_run, columns: id, exclude: [], where: x}
tables:
  t:
    from: g
    lookups: [{from: f, match: {a: b}, take: [c], at: latest, missing: keep}]
    checks: {n: a > 0}
    columns: [id, x: a + 1]
    reject_limit: 1%
  s: {sql: SELECT 1, inputs: [d], key: id}
dimensions:
  d: {from: f, key: id, effective: e, history: "*", fixed: a, previous: {p: c}, names: {version: v}}
  c: {calendar: {from: 2020-01-01, to: 2021-01-01}}
facts:
  x: {from: t, time: w, dimensions: {k: d(id) at w, j: c(w)}, columns: {m: a * 2}}
rollups:
  r: {from: x, every: week, by: [d.a], measures: {n: count(*)}, lag: 1d, max_span: 7d}
mail: {url: "smtp://mail.example.com", from: etl@example.com}
jobs:
  rule: {schedule: "FREQ=MONTHLY;BYDAY=-1FRI;BYDATE=0110+SPAN:30D;COUNT=3", start: 2025-01-01}
  cron: {schedule: "*/5 1-4 L jan,feb fri#2", retries: 2, notify: "mailto:ops@example.com"}
  interval: {schedule: every 10s, timezone: US/Central, end: 2030-01-01}
