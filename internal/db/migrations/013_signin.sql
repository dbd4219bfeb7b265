-- A request for a link, and then the link, which dies with the generation of the buyer's tokens.
CREATE TABLE password_resets (
	id         {{key}},
	email      VARCHAR(254) NOT NULL,
	language   VARCHAR(8) NOT NULL,
	buyer_id   BIGINT NOT NULL, -- 0 until the request is granted.
	generation BIGINT NOT NULL,
	due_at     BIGINT,          -- When to mail it; NULL once that is done.
	expires_at BIGINT NOT NULL
) {{table}};
CREATE INDEX password_resets_by_buyer ON password_resets (buyer_id);
CREATE INDEX password_resets_to_mail ON password_resets (due_at);
CREATE INDEX password_resets_by_time ON password_resets (expires_at);

-- The key that signs ID tokens, encrypted under the shop's secret, from which its name derives too.
CREATE TABLE sso_keys (
	name   {{exact 64}} NOT NULL PRIMARY KEY,
	sealed {{document}} NOT NULL
) {{clustered}};

-- The operator's other sites.
CREATE TABLE sso_clients (
	id          {{key}},
	secret_hash {{exact 64}} NOT NULL,
	site        {{document}} NOT NULL
) {{table}};

-- An authorization code and, once that is redeemed, its access token.
CREATE TABLE sso_grants (
	id         {{key}},
	client_id  BIGINT NOT NULL,
	terms      {{document}} NOT NULL,
	login_id   BIGINT NOT NULL, -- 0 until the code is redeemed.
	expires_at BIGINT NOT NULL
) {{table}};
CREATE INDEX sso_grants_by_time ON sso_grants (expires_at);

-- A site at which a buyer is logged in by one of the shop's tokens. The row stays until the site is told that this ended.
CREATE TABLE sso_logins (
	id         {{key}},
	client_id  BIGINT NOT NULL,
	buyer_id   BIGINT NOT NULL,
	token_id   BIGINT NOT NULL,
	generation BIGINT NOT NULL,
	ends_unix  BIGINT NOT NULL, -- When the token expires, or 0 once the login has ended.
	attempts   INT NOT NULL,
	due_at     BIGINT NOT NULL  -- When to tell the site.
) {{table}};
CREATE INDEX sso_logins_by_buyer ON sso_logins (buyer_id);
CREATE INDEX sso_logins_by_time ON sso_logins (due_at);
