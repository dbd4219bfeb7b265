-- Something about a payment that needs a person. It is open while outcome is empty.
CREATE TABLE payment_incidents (
	id          {{key}},
	fingerprint {{exact 64}} NOT NULL, -- The same for every report of one thing.
	kind        VARCHAR(32) NOT NULL,
	provider    VARCHAR(32) NOT NULL,
	trade       {{exact 64}} NOT NULL,
	reference   {{exact 64}} NOT NULL,
	amount      BIGINT NOT NULL,
	payment_id  BIGINT NOT NULL,
	order_id    BIGINT NOT NULL,
	refund_id   BIGINT NOT NULL,
	detail      VARCHAR(255) NOT NULL,
	created_at  BIGINT NOT NULL,
	outcome     VARCHAR(16) NOT NULL DEFAULT '',
	note        VARCHAR(255) NOT NULL DEFAULT '',
	resolved_at BIGINT
) {{table}};
CREATE UNIQUE INDEX payment_incidents_once ON payment_incidents (fingerprint);
CREATE INDEX payment_incidents_by_outcome ON payment_incidents (outcome, id);
