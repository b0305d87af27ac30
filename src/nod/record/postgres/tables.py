"""The store's tables, which nod makes and upgrades by itself, in a schema of their own."""

from typing import Any

import psycopg

SCHEMA = "nod_store"

_MIGRATIONS = (
    """
    CREATE TABLE records (
        number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        id text COLLATE "C" NOT NULL UNIQUE,
        size bigint NOT NULL DEFAULT 0,
        epoch bigint NOT NULL DEFAULT 1,
        holder bigint,
        is_followed boolean NOT NULL DEFAULT false,
        torn bytea NOT NULL DEFAULT ''
    ) WITH (fillfactor = 70);
    CREATE TABLE chunks (
        record bigint REFERENCES records ON DELETE CASCADE, stop bigint, data bytea NOT NULL,
        PRIMARY KEY (record, stop)
    );
    CREATE TABLE outputs (
        record bigint REFERENCES records ON DELETE CASCADE, name text, data bytea NOT NULL,
        serial bigserial, PRIMARY KEY (record, name)
    );
    CREATE FUNCTION is_alive(holder bigint) RETURNS boolean LANGUAGE sql AS $$
        SELECT EXISTS (
            SELECT FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1
            AND (classid::bigint << 32) + objid::bigint = holder
        )
    $$;

    CREATE TABLE sessions (
        number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        id text COLLATE "C" NOT NULL UNIQUE, owner text, cwd text, cwd_hex text, workspace text,
        parent text COLLATE "C", title text, directories text DEFAULT '[]',
        updated text COLLATE "C",
        prompted integer DEFAULT 0, cost double precision, has_unpriced integer DEFAULT 0,
        stamp bigint, next_seq bigint, last_line bigint, size bigint, checksum bigint
    );
    CREATE INDEX ON sessions (updated, id);
    CREATE INDEX ON sessions (parent) WHERE parent IS NOT NULL;
    CREATE TABLE entries (
        rowid bigint PRIMARY KEY, said text, noted text, kind text, folded text, words tsvector
    );
    CREATE INDEX ON entries USING gin (words);
    CREATE TABLE rewound_children (parent bigint, child text COLLATE "C");

    CREATE TABLE memories (
        number bigserial PRIMARY KEY, owner text NOT NULL, workspace bytea, content text NOT NULL
    );
    CREATE INDEX ON memories USING hash (owner);
    CREATE TABLE tasks (
        number bigserial PRIMARY KEY, owner text NOT NULL, workspace bytea,
        task text NOT NULL, authority text NOT NULL
    );
    CREATE TABLE runners (name text PRIMARY KEY, holder bigint NOT NULL);
    CREATE TABLE copied (digest bytea PRIMARY KEY);

    -- The planner's statistics would keep samples of deleted text.
    ALTER TABLE records ALTER torn SET STATISTICS 0;
    ALTER TABLE chunks ALTER data SET STATISTICS 0;
    ALTER TABLE outputs ALTER data SET STATISTICS 0;
    ALTER TABLE sessions ALTER title SET STATISTICS 0;
    ALTER TABLE entries ALTER said SET STATISTICS 0, ALTER noted SET STATISTICS 0,
        ALTER folded SET STATISTICS 0, ALTER words SET STATISTICS 0;
    ALTER TABLE memories ALTER content SET STATISTICS 0;
    ALTER TABLE tasks ALTER task SET STATISTICS 0;
    """,
)
"""What leads from each format to the next, starting from an empty schema.

A record's bytes are its `chunks`, each of which ends at the offset `stop`. `holder` is the advisory
lock of the process that writes it. `sessions`, `entries` and `rewound_children` are the index.
"""

VERSION = len(_MIGRATIONS)


def migrate(connection: psycopg.Connection[Any]) -> None:
    """All or nothing, one process at a time. Raises `ValueError` if it cannot be used."""
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        raise ValueError(
            f"its encoding is {encoding}. Make one with `createdb -E UTF8 -T template0`"
        )
    if _version(connection) == VERSION:
        return
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(hashtext(%s), 0)", (SCHEMA,))
        # With a schema that was made for it, a role needs no right to make one.
        if not list(connection.execute("SELECT 1 FROM pg_namespace WHERE nspname = %s", (SCHEMA,))):
            connection.execute(f"CREATE SCHEMA {SCHEMA}")
        connection.execute("CREATE TABLE IF NOT EXISTS versions (version integer PRIMARY KEY)")
        for version in range(_version(connection), VERSION):
            connection.execute(_MIGRATIONS[version])
            connection.execute("INSERT INTO versions VALUES (%s)", (version + 1,))


def _version(connection: psycopg.Connection[Any]) -> int:
    query = "SELECT 1 FROM pg_tables WHERE schemaname = %s AND tablename = 'versions'"
    if not list(connection.execute(query, (SCHEMA,))):
        return 0
    [(version,)] = connection.execute("SELECT coalesce(max(version), 0) FROM versions")
    if version > VERSION:
        raise ValueError(
            f"it is in format {version}, and this version reads up to {VERSION}. Update nod"
        )
    return int(version)
