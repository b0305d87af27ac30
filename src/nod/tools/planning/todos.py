"""The `todo_write` tool: replaces the session's to-do list."""

from nod.engine import Call
from nod_protocol.record import Report, TodoList
from nod_protocol.tools.planning import TodoWriteArguments, TodoWriteResult, TodoWriteTool


class TodoWrite(TodoWriteTool[Call]):
    async def run(self, arguments: TodoWriteArguments, call: Call) -> TodoWriteResult:
        call.session.append(TodoList(todos=arguments.todos))
        completed = sum(todo.status == "completed" for todo in arguments.todos)
        return TodoWriteResult(open=len(arguments.todos) - completed, completed=completed)

    def report(self, result: TodoWriteResult) -> Report:
        return Report(text=f"The list has {result.open} open and {result.completed} completed.")
