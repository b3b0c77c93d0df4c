BEGIN TRANSACTION;
CREATE TABLE sid_documents (
	family TEXT NOT NULL,
	id TEXT NOT NULL,
	"key" TEXT NOT NULL,
	data_id TEXT NOT NULL,
	record TEXT NOT NULL,
	PRIMARY KEY (id, family),
	UNIQUE ("key", family)
);
INSERT INTO "sid_documents" VALUES('t','090994','a1d641edf0d0d8318945b4552f8f6d6c','"32bfd7076c8e708f9e715eca7a869844"','{"id":"090994","data_id":"32bfd7076c8e708f9e715eca7a869844","document":{"title":"Refunds","content":"Refunds take ten days. Caf\u00e9 \u0000."},"origin":{"metadata":{"title":"Refunds","source":"a.md","pages":{"$type":"tuple","value":[1,2]}},"extra":{"id":null}}}');
CREATE TABLE sid_families (
	name TEXT NOT NULL,
	used_at DOUBLE NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "sid_families" VALUES('t',1.79872101302676534653e+09);
CREATE TABLE sid_schema (
	version INTEGER NOT NULL,
	PRIMARY KEY (version)
);
INSERT INTO "sid_schema" VALUES(1);
CREATE TABLE sid_shown (
	family TEXT NOT NULL,
	id TEXT NOT NULL,
	span_start INTEGER NOT NULL,
	span_end INTEGER NOT NULL,
	PRIMARY KEY (id, family, span_start, span_end)
);
INSERT INTO "sid_shown" VALUES('t','090994',0,30);
CREATE INDEX ix_sid_families_used_at ON sid_families (used_at);
CREATE INDEX ix_sid_documents_family ON sid_documents (family || '');
CREATE INDEX ix_sid_shown_family ON sid_shown (family || '');
COMMIT;
