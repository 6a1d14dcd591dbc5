-- Blocksmith's own module. It finds the program from its own path, so an installation can be moved, and this file can
-- be linked into any module tree.
help([[
Builds scientific software from source and publishes it as Lmod modules.
Start with: blocksmith --help
]])
whatis("Description: Builds scientific software from source and publishes it as Lmod modules")

local function folder_of(path)
    return path:match("^(.*)/[^/]*$") or ""
end

local function behind_links(path)
    for _ = 1, 16 do
        local target = (lfs.symlinkattributes(path) or {}).target
        if not target then break end
        path = target:sub(1, 1) == "/" and target or folder_of(path) .. "/" .. target
    end
    return path
end

-- ROOT/share/modulefiles/blocksmith/VERSION.lua once installed, and modules/ beside build/ in a checkout.
local here = folder_of(behind_links(myFileName()))
local root = folder_of(folder_of(folder_of(here)))
if isFile(folder_of(here) .. "/build/bin/blocksmith") then root = folder_of(here) .. "/build" end
if mode() == "load" and not isFile(root .. "/bin/blocksmith") then
    LmodError("there is no " .. root .. "/bin/blocksmith; link to this modulefile, and do not copy it")
end

prepend_path("PATH", root .. "/bin")
prepend_path("MANPATH", root .. "/share/man")
