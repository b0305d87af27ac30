-- An ACP client inside Neovim, on real buffers, with the habits of avante or of CodeCompanion.
-- Usage: nvim --clean --headless -l neovim.lua JOB, where JOB is JSON:
--   {"command": [...], "habits": "avante" | "codecompanion", "open": [paths], "unsaved": {path: lines},
--    "button": the name of the permission option to press, "disk_is_full": false,
--    "chats": [[prompts], ...], "setup": Lua that calls avante's `setup`}
-- It prints what the user would see, as JSON.

local job = vim.json.decode(arg[1])
local seen = { text = "", stops = {}, asked = 0 }
local answers, last_id, unread, agent = {}, 0, "", nil

local function buffer_of(path)
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buffer)
    return vim.api.nvim_buf_get_name(buffer) == path
  end)
end

local function from_disk(path)
  local file = io.open(path, "rb")
  return file and file:read("a"), file and file:close()
end

local function to_disk(path, text)
  local file = not job.disk_is_full and io.open(path, "wb")
  return file and file:write(text) and file:close()
end

-- avante's defaults, which `setup` may change.
local avante = { behaviour = { auto_approve_tool_permissions = true } }
package.loaded.avante = {
  setup = function(given) avante = vim.tbl_deep_extend("force", avante, given) end,
}
assert(loadstring(job.setup))()

local function press(options)
  seen.asked = seen.asked + 1
  return vim.iter(options):find(function(option) return option.name == job.button end)
end

local habits = { avante = {}, codecompanion = {} }

function habits.avante.read(path)
  local buffer = buffer_of(path)
  local text = buffer and table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
  text = text or from_disk(path)
  return text and { result = { content = text } } or { error = { code = -32002, message = "ENOENT" } }
end

function habits.avante.write(path, text)
  if not to_disk(path, text) then return { result = "Failed to write file: " .. path } end
  if buffer_of(path) then vim.api.nvim_buf_call(buffer_of(path), function() vim.cmd("edit!") end) end
  return { result = vim.NIL }
end

function habits.avante.choose(options)
  if avante.behaviour.auto_approve_tool_permissions then return options[1].optionId end
  local id = press(options).optionId
  local is_yes = vim.list_contains({ "allow", "allow_once", "allow_always" }, id)
  return is_yes and id or options[#options].optionId
end

function habits.avante.blocks(prompts)
  local texts = vim.iter(prompts):rev():map(function(prompt)
    return "<previous_user_message>" .. prompt .. "</previous_user_message>"
  end):totable()
  local count = #texts .. " recent user messages"
  return vim.list_extend(texts, { "<system_context>Continuing from previous session with " .. count .. "</system_context>" })
end

function habits.codecompanion.read(path)
  return { result = { content = ((from_disk(path) or ""):gsub("\r\n?", "\n")) } }
end

function habits.codecompanion.write(path, text)
  local buffer = buffer_of(path)
  if buffer then
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(text, "\n"))
    vim.api.nvim_buf_call(buffer, function() vim.cmd("silent update!") end)
  elseif not to_disk(path, text) then
    return { error = { code = -32603, message = "File write failed for " .. path } }
  end
  return { result = vim.NIL }
end

function habits.codecompanion.choose(options) return press(options).optionId end

function habits.codecompanion.blocks(prompts)
  return { "Sharing `AGENTS.md`:\n\n---\nBe kind.\n---", prompts[#prompts] }
end

local editor = habits[job.habits]

local function send(message)
  agent:write(vim.json.encode(vim.tbl_extend("error", { jsonrpc = "2.0" }, message)) .. "\n")
end

local handlers = {
  ["fs/read_text_file"] = function(params) return editor.read(params.path) end,
  ["fs/write_text_file"] = function(params) return editor.write(params.path, params.content) end,
  ["session/request_permission"] = function(params)
    local result = { outcome = { outcome = "selected", optionId = editor.choose(params.options) } }
    if vim.tbl_get(params, "_meta", "nod/cue") == "open" then -- From `nod check-client`.
      vim.iter(params.toolCall.locations):each(function(it) vim.cmd.edit(vim.fn.fnameescape(it.path)) end)
      result._meta = { ["nod/cue"] = "opened" }
    end
    return { result = result }
  end,
  ["session/update"] = function(params)
    if params.update.sessionUpdate == "agent_message_chunk" then
      seen.text = seen.text .. params.update.content.text
    end
  end,
}

local function receive(line)
  local message = vim.json.decode(line)
  if not message.method then
    answers[message.id] = message
    return
  end
  local answer = handlers[message.method](message.params)
  if message.id then send(vim.tbl_extend("error", { id = message.id }, answer)) end
end

local function call(method, params)
  last_id = last_id + 1
  send({ id = last_id, method = method, params = params })
  assert(vim.wait(120000, function() return answers[last_id] end, 5), "no answer to " .. method)
  return assert(answers[last_id].result, vim.inspect(answers[last_id].error))
end

for _, path in ipairs(job.open or {}) do
  vim.cmd.edit(vim.fn.fnameescape(path))
end
for path, lines in pairs(job.unsaved or {}) do
  vim.api.nvim_buf_set_lines(buffer_of(path), 0, -1, true, lines)
end

agent = vim.system(job.command, {
  stdin = true,
  stdout = vim.schedule_wrap(function(_, data)
    local lines = vim.split(unread .. (data or ""), "\n")
    unread = table.remove(lines)
    vim.iter(lines):each(receive)
  end),
})
call("initialize", { protocolVersion = 1, clientCapabilities = { fs = { readTextFile = true, writeTextFile = true } } })
for _, prompts in ipairs(job.chats) do
  local session = call("session/new", { cwd = vim.uv.cwd(), mcpServers = {} }).sessionId
  for count = 1, #prompts do
    local blocks = vim.tbl_map(function(text)
      return { type = "text", text = text }
    end, editor.blocks(vim.list_slice(prompts, 1, count)))
    table.insert(seen.stops, call("session/prompt", { sessionId = session, prompt = blocks }).stopReason)
  end
  call("session/close", { sessionId = session })
end
seen.sessions = call("session/list", vim.empty_dict()).sessions
agent:write(nil)
agent:wait()
io.stdout:write(vim.json.encode(seen))
