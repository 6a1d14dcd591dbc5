local root = "/apps/a/1"
if not isloaded("b/2") then
    load("b/2", 'c/3')
end
depends_on("d")
prepend_path("MODULEPATH", "/apps/level")
