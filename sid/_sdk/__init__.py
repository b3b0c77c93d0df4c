"""What stands behind `sid.document_cache`: ledgers, views, tables and windows."""
