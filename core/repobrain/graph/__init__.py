"""FalkorDB: the engine, the connection, the schema and the catalog of projects."""
