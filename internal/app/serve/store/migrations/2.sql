-- Version 1 delivered in ID order, up to the cursor "delivered". Version 2 delivers by priority: see Progress.
ALTER TABLE outputs ADD COLUMN alert_cursor INTEGER; -- NULL means equal to delivered
ALTER TABLE outputs ADD COLUMN pending TEXT NOT NULL DEFAULT '[]';

-- Retention is by time. Version 1 used the ID.
CREATE INDEX events_by_time ON events (time);
