-- Edits the repository that tests/live/editors made, as a person would, and checks what Neovim shows.

--- Waits until `read` gives what is expected.
---@param what string
---@param expected any
---@param read fun(): any
local function expect(what, expected, read)
  local function is_so()
    return vim.deep_equal(read(), expected)
  end
  if not vim.wait(30000, is_so, 10) then
    error(("%s: expected %s, got %s"):format(what, vim.inspect(expected), vim.inspect(read())), 2)
  end
  io.stdout:write("ok: ", what, "\n")
end

--- A file's diagnostics, each as `LINE RULE LEVEL`.
---@param file string
---@return fun(): string[]
local function shown(file)
  return function()
    local all = {}
    for _, it in ipairs(vim.diagnostic.get(vim.fn.bufadd(file))) do
      table.insert(all, ("%d %s %s"):format(it.lnum + 1, it.code, vim.diagnostic.severity[it.severity]))
    end
    table.sort(all)
    return all
  end
end

---@return string[]
local function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

--- The text under the first diagnostic of the current buffer.
---@return string?
local function underlined()
  local it = vim.diagnostic.get(0)[1]
  return it and lines()[it.lnum + 1]:sub(it.col + 1, it.end_col)
end

---@param line integer
---@param title string how the title of the code action starts
local function act(line, title)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
end

---@param command string[]
---@return string
local function run(command)
  local done = vim.system(command):wait()
  assert(done.code == 0, done.stderr)
  return done.stdout
end

local function rename()
  vim.cmd.edit("prices.py")
  expect("the server attaches", true, function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "jarvis" }) == 1
  end)
  vim.cmd("%s/total_price/gross_price/ | write")
  expect("a rename shows in a file that is not open", { "3 stale-reference HINT" }, shown("cart.py"))
  vim.cmd.edit("cart.py")
  expect("the name is underlined, behind an emoji and with CRLF", "total_price", underlined)
  vim.api.nvim_buf_set_lines(0, 0, 0, true, { "# What is due", "" })
  expect("it follows an unsaved edit", { "5 stale-reference HINT" }, shown("cart.py"))
  vim.cmd("%s/total_price/gross_price/ | write")
  expect("it goes when it is fixed", {}, shown("cart.py"))
end

local function actions()
  vim.api.nvim_buf_set_lines(0, 1, 2, true, { "import os", "import sys", "import re" })
  vim.cmd.write()
  local unused = { "2 unused-import HINT", "3 unused-import HINT", "4 unused-import HINT" }
  expect("unused imports are hints", unused, shown("cart.py"))
  vim.api.nvim_buf_set_lines(0, -1, -1, true, { "UNSAVED = 1" })
  local before = lines()
  local after = vim.deepcopy(before)
  table.remove(after, 2)
  -- This ends the undo block, as a pause in typing does.
  vim.cmd("let &undolevels = &undolevels")
  act(2, "Fix")
  expect("a fix keeps unsaved text", after, lines)
  vim.cmd("silent undo")
  expect("the editor undoes it", before, lines)
  vim.cmd("silent redo | write")
  expect("the fixed finding goes", { "2 unused-import HINT", "3 unused-import HINT" }, shown("cart.py"))
  act(2, "Add jarvis:allow")
  table.insert(after, 2, "# jarvis:allow unused-import")
  expect("an allow comment is added", after, lines)
  vim.cmd.write()
  expect("the allowed finding goes", { "4 unused-import HINT" }, shown("cart.py"))
  act(4, "Dismiss")
  expect("the dismissed finding goes", {}, shown("cart.py"))
  expect("the line ends are kept", table.concat(after, "\r\n") .. "\r\n", function()
    return run({ "cat", "cart.py" })
  end)
  expect("the command line agrees", "no open findings\n", function()
    return run({ "jarvis", "findings" })
  end)
end

local function background()
  vim.fn.writefile({ "breakpoint()" }, "elsewhere.py")
  run({ "jarvis", "tick", "debounce=0s" })
  expect("what the watch finds arrives by itself", { "1 debugger HINT" }, shown("elsewhere.py"))
end

---@type integer?
local exit_code
vim.lsp.config("jarvis", {
  on_exit = function(code)
    exit_code = code
  end,
})

local function stop()
  vim.lsp.get_clients({ name = "jarvis" })[1]:stop()
  expect("the server exits cleanly", 0, function()
    return exit_code
  end)
end

local passed, failure = pcall(function()
  rename()
  actions()
  background()
  stop()
end)
if not passed then
  io.stderr:write("\nFAILED: ", tostring(failure), "\n")
end
vim.cmd(passed and "qall!" or "cquit!")
