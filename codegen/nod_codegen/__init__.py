"""Generates Python packages from JSON Schemas: those of users, and nod's own `nod_protocol`.

The stages, in order:

1. `documents` reads the files, and `drafts` checks each against its draft.
2. `linker` follows the references, and gives named definitions in one draft: a `Catalog`.
3. `python_types` reduces each definition to what Python types can say.
4. `models` has datamodel-code-generator write those, and `stubs` adds the tools.
5. `package` lays out a user's package, and `project` lays out nod's.
"""
