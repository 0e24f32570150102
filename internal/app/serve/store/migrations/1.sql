-- Times are milliseconds since 1970.
CREATE TABLE events (
  id     INTEGER PRIMARY KEY,
  time   INTEGER NOT NULL,
  type   TEXT    NOT NULL,
  camera TEXT    NOT NULL,
  alert  INTEGER NOT NULL, -- the id of the event that raised its alert, or 0
  ends   INTEGER NOT NULL,
  json   TEXT    NOT NULL  -- the event as the API gives it
) STRICT;
CREATE INDEX events_by_alert ON events (alert, ends) WHERE alert > 0;
CREATE INDEX alerts_in_order ON events (id) WHERE alert > 0;
CREATE INDEX events_by_camera ON events (camera);
CREATE INDEX events_by_type ON events (type);

-- The delivery progress of each output.
CREATE TABLE outputs (name TEXT PRIMARY KEY, delivered INTEGER NOT NULL) STRICT;

CREATE TABLE replays (event INTEGER PRIMARY KEY, json BLOB NOT NULL) STRICT;

-- Seconds in each state, by quarter of an hour.
CREATE TABLE activity (
  start   INTEGER NOT NULL,
  camera  TEXT    NOT NULL,
  state   TEXT    NOT NULL,
  seconds INTEGER NOT NULL,
  PRIMARY KEY (start, camera, state)
) STRICT, WITHOUT ROWID;

-- Drawn zones, and the time without movement.
CREATE TABLE notes (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
