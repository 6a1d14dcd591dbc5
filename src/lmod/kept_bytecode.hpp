#pragma once

namespace blocksmith::lmod {

/// Lua to run before Lmod, as a function of a directory and a unique word. Each call of Lmod compiles its hundred files
/// anew, which is a third of its time. This keeps the bytecode in that directory, followed by the source that it was
/// made from, and uses it only while that is the file's text. Lua itself refuses bytecode of another version.
constexpr const char* kept_bytecode = R"lua(function(directory, unique)
  local function content_of(path)
    local file = io.open(path, "rb")
    if not file then return nil end
    local text = file:read("*a")
    file:close()
    return text
  end

  local function keep(entry, text)
    local draft = entry .. "." .. unique
    local file = io.open(draft, "wb")
    if file and not (file:write(text) and file:close() and os.rename(draft, entry)) then os.remove(draft) end
  end

  local plain_search = package.searchers[2]
  package.searchers[2] = function(name)
    local path, tried = package.searchpath(name, package.path)
    if not path then return tried end
    local source = content_of(path)
    if not source then return plain_search(name) end
    local entry, ending = directory .. "/" .. _VERSION .. path:gsub("/", "%%"), source .. "\n" .. #source
    local kept = content_of(entry) or ""
    local chunk = kept:sub(-#ending) == ending and load(kept, path, "b")
    if chunk then return chunk, path end
    chunk = load(source, "@" .. path, "t")
    if not chunk then return plain_search(name) end -- which knows first lines that are no Lua, and words the error
    keep(entry, string.dump(chunk) .. ending)
    return chunk, path
  end
end)lua";

}  // namespace blocksmith::lmod
