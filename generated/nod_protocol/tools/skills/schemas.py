# Generated from the JSON Schemas. Do not edit.
"""The schema of each model, in draft 2020-12. References have the form `#/$defs/Name`."""

from typing import Any

# fmt: off
DEFINITIONS: dict[str, Any] = {
    'SkillArguments': {'description': 'The arguments of `skill`.', 'type': 'object', 'properties': {'name': {'type': 'string'}, 'file': {'type': 'string', 'description': "A path inside the skill's folder."}}, 'required': ['name'], 'additionalProperties': False},
    'SkillResult': {'description': "A skill's instructions, or one of its files.", 'type': 'object', 'properties': {'name': {'type': 'string'}, 'folder': {'type': 'string'}, 'text': {'type': 'string'}, 'files': {'type': 'array', 'items': {'type': 'string'}, 'default': [], 'description': "The skill's other files, when its instructions were asked for."}}, 'required': ['name', 'folder', 'text', 'files']},
    'SkillCreateArguments': {'description': 'The arguments of `skill_create`.', 'type': 'object', 'properties': {'name': {'type': 'string', 'pattern': '^[a-z0-9]+(-[a-z0-9]+)*$', 'maxLength': 64}, 'description': {'type': 'string', 'minLength': 1, 'maxLength': 1024, 'description': 'What it does, and when to use it.'}, 'body': {'type': 'string', 'description': 'Markdown.'}, 'scope': {'type': 'string', 'enum': ['project', 'user'], 'default': 'project'}}, 'required': ['name', 'description', 'body'], 'additionalProperties': False},
    'SkillCreateResult': {'description': 'The new skill.', 'type': 'object', 'properties': {'name': {'type': 'string'}, 'change': {'$ref': '#/$defs/FileChange'}}, 'required': ['name', 'change']},
    'FileChange': {'description': 'A change to one text file: the whole file when it is small, else the lines around the change.', 'type': 'object', 'properties': {'path': {'type': 'string'}, 'old_text': {'type': 'string', 'description': 'Absent for a new file.'}, 'new_text': {'type': 'string'}, 'line': {'type': 'integer', 'minimum': 1, 'description': 'The first line that differs.'}}, 'required': ['path', 'new_text']},
    'SkillInstallArguments': {'description': 'The arguments of `skill_install`.', 'type': 'object', 'properties': {'source': {'type': 'string', 'minLength': 1}, 'name': {'type': 'string', 'description': 'Only this skill. Default: all.'}, 'scope': {'type': 'string', 'enum': ['project', 'user'], 'default': 'project'}}, 'required': ['source'], 'additionalProperties': False},
    'SkillInstallResult': {'description': 'What was installed.', 'type': 'object', 'properties': {'skills': {'type': 'array', 'items': {'$ref': '#/$defs/InstalledSkill'}}, 'left_out': {'description': "The source's secret files, which were not copied.", 'type': 'array', 'items': {'type': 'string'}, 'default': []}}, 'required': ['skills']},
    'InstalledSkill': {'description': 'One installed skill.', 'type': 'object', 'properties': {'name': {'type': 'string'}, 'description': {'type': 'string'}, 'folder': {'type': 'string'}}, 'required': ['name', 'description', 'folder']},
}
