-- Limits thread pools to this task's share of its Slurm job. A value that the user set is never touched: beside each
-- variable, a marker holds the value that we chose, and we change the variable only while the two agree.
local users = "__BLOCKSMITH_THREAD_MODULES"

-- Before 8.4, Lmod gives a modulefile no `math`.
local function larger(a, b) return a > b and a or b end
local function smaller(a, b) return a < b and a or b end
local function quotient(a, b) return (a - a % b) / b end

local function positive(name)
    local number = tonumber((os.getenv(name) or ""):match("^%d+") or "")
    return number and number > 0 and number or nil
end

local function allowed_cpus()
    local file = io.open("/proc/self/status")
    if not file then return nil end
    local list = file:read("*a"):match("Cpus_allowed_list:%s*([%d,%-]+)")
    file:close()
    if not list then return nil end
    local count = 0
    for range in list:gmatch("[^,]+") do
        local first, last = range:match("(%d+)%-(%d+)")
        count = count + (first and last - first + 1 or 1)
    end
    return count
end

-- "2(x3),1" lists the tasks of each node. The fullest node decides, since the value is exported to all of them.
local function tasks_per_node()
    local most = positive("SLURM_NTASKS_PER_NODE")
    if most then return most end
    for count in (os.getenv("SLURM_TASKS_PER_NODE") or ""):gsub("%b()", ""):gmatch("%d+") do
        most = larger(most or 1, tonumber(count))
    end
    local nodes = positive("SLURM_JOB_NUM_NODES") or 1
    return most or quotient((positive("SLURM_NTASKS") or 1) + nodes - 1, nodes)
end

local function limit()
    if not (os.getenv("SLURM_JOB_ID") or os.getenv("SLURM_JOBID")) then return fixed_limit end
    local share = positive("SLURM_CPUS_PER_TASK")
    if not share then
        local allowed = allowed_cpus()
        local cpus = positive("SLURM_CPUS_ON_NODE") or positive("SLURM_JOB_CPUS_PER_NODE") or allowed or 1
        share = larger(1, smaller(quotient(cpus, tasks_per_node()), allowed or cpus))
    end
    return smaller(share, fixed_limit or share)
end

-- While a module unloads, Lmod turns setenv into unsetenv.
local function remove(name)
    if mode() == "unload" then setenv(name, "") else unsetenv(name) end
end

local function choose(name, value)
    local marker = "__BLOCKSMITH_" .. name
    local current = os.getenv(name)
    local is_ours = current == nil or current == "" or current == os.getenv(marker)
    if is_ours and value then
        setenv(name, string.format("%d", value))
        setenv(marker, string.format("%d", value))
        return
    end
    if is_ours and os.getenv(marker) then remove(name) end
    if os.getenv(marker) then remove(marker) end
end

local function choose_all(threads)
    for _, name in ipairs(pools) do choose(name, threads) end
    for _, name in ipairs(pools_of_pools) do choose(name, threads and 1) end
end

append_path(users, myModuleFullName())
local has_others = false
for user in (os.getenv(users) or ""):gmatch("[^:]+") do
    has_others = has_others or user ~= myModuleFullName()
end
if mode() == "load" then
    local threads = limit()
    if threads or not has_others then choose_all(threads) end
elseif mode() == "unload" and not has_others then
    choose_all(nil)
end
