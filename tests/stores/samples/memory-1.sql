BEGIN TRANSACTION;
CREATE TABLE llama_index_memory (
	id INTEGER NOT NULL, 
	"key" VARCHAR NOT NULL, 
	timestamp BIGINT NOT NULL, 
	role VARCHAR NOT NULL, 
	status VARCHAR NOT NULL, 
	data JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "llama_index_memory" VALUES(1,'s',1798777529654323835,'user','active','{"role": "user", "additional_kwargs": {}, "blocks": [{"block_type": "text", "text": "A question"}]}');
INSERT INTO "llama_index_memory" VALUES(2,'s',1798777529811614793,'assistant','active','{"role": "assistant", "additional_kwargs": {}, "blocks": [{"block_type": "tool_call", "tool_call_id": "6868e98ba14748bf88ef603f593fdf8b", "tool_name": "search", "tool_kwargs": {"query": "refunds"}}]}');
INSERT INTO "llama_index_memory" VALUES(3,'s',1798777529811666661,'tool','active','{"role": "tool", "additional_kwargs": {"tool_call_id": "6868e98ba14748bf88ef603f593fdf8b"}, "blocks": [{"block_type": "text", "text": "<doc id=\"090994\" doc_length=30 title=\"Refunds\">\nRefunds take ten days. Caf\u00e9 \u0000.\n</doc>"}]}');
INSERT INTO "llama_index_memory" VALUES(4,'s',1798777529811679381,'assistant','active','{"role": "assistant", "additional_kwargs": {}, "blocks": [{"block_type": "text", "text": "Done."}]}');
CREATE TABLE sid_documents (
	family TEXT NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	data_id TEXT NOT NULL, 
	record TEXT NOT NULL, 
	PRIMARY KEY (id, family), 
	UNIQUE ("key", family)
);
INSERT INTO "sid_documents" VALUES('llama_index_memory/s','090994','a1d641edf0d0d8318945b4552f8f6d6c','"32bfd7076c8e708f9e715eca7a869844"','{"id":"090994","data_id":"32bfd7076c8e708f9e715eca7a869844","document":{"title":"Refunds","content":"Refunds take ten days. Caf\u00e9 \u0000."},"origin":{"metadata":{"title":"Refunds","source":"a.md","pages":{"$type":"tuple","value":[1,2]}},"extra":{"id_":"9e746267-7d01-4f0a-a0f0-3ab601444505","excluded_embed_metadata_keys":[],"excluded_llm_metadata_keys":[],"start_char_idx":null,"end_char_idx":null,"class_name":"TextNode","score":1.0,"relationships":{}}}}');
CREATE TABLE sid_families (
	name TEXT NOT NULL, 
	used_at DOUBLE NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "sid_families" VALUES('llama_index_memory/s',1.7987775297459404468e+09);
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
INSERT INTO "sid_shown" VALUES('llama_index_memory/s','090994',0,30);
CREATE INDEX ix_llama_index_memory_status ON llama_index_memory (status);
CREATE INDEX ix_llama_index_memory_timestamp ON llama_index_memory (timestamp);
CREATE INDEX ix_llama_index_memory_key ON llama_index_memory ("key");
CREATE INDEX ix_sid_families_used_at ON sid_families (used_at);
CREATE INDEX ix_sid_documents_family ON sid_documents (family || '');
CREATE INDEX ix_sid_shown_family ON sid_shown (family || '');
COMMIT;
