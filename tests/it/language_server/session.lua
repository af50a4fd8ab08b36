-- Mends the open scene with the language server's help, and prints what it saw as JSON.

local PATIENCE_MS = 60000
local seen = {}

local function wait_for(what, is_so)
  assert(vim.wait(PATIENCE_MS, is_so), "gave up waiting for " .. what)
end

local function ask(what, position)
  local params = {
    textDocument = { uri = vim.uri_from_bufnr(0) },
    position = position,
    options = { tabSize = 4, insertSpaces = true },
  }
  local _, response = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. what, params, PATIENCE_MS)))
  return response.result
end

local function session()
  local client = vim.lsp.start_client({
    cmd = { vim.env.PINWHEEL, "lsp" },
    root_dir = vim.fn.getcwd(),
    on_exit = function(status) seen.exit_status = status end,
  })
  vim.lsp.buf_attach_client(0, client)

  wait_for("a problem", function() return #vim.diagnostic.get(0) == 1 end)
  local problem = vim.diagnostic.get(0)[1]
  seen.underlined = vim.fn.getline(problem.lnum + 1):sub(problem.col + 1, problem.end_col)

  for _, item in ipairs(ask("completion", { line = 2, character = 41 })) do
    if item.label == "Sphere" then
      seen.offers_sphere = true
      vim.lsp.util.apply_text_edits({ item.textEdit }, vim.fn.bufnr(), "utf-16")
    end
  end
  wait_for("the problem to go", function() return #vim.diagnostic.get(0) == 0 end)

  seen.definition_line = ask("definition", { line = 2, character = 29 }).range.start.line
  vim.lsp.util.apply_text_edits(ask("formatting"), vim.fn.bufnr(), "utf-16")
  vim.cmd("silent write")

  vim.lsp.stop_client(client)
  wait_for("the server to end", function() return seen.exit_status ~= nil end)
  io.stdout:write(vim.fn.json_encode(seen))
end

local succeeded, failure = pcall(session)
io.stderr:write(tostring(failure or ""))
vim.cmd(succeeded and "quitall!" or "cquit")
